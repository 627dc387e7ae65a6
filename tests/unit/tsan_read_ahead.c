// SPDX-License-Identifier: GPL-2.0-only
/* The reader's two threads pass numbers through their ring of buffers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "store/read_ahead.h"

/* Enough to go round the ring many times. */
#define NR_NUMBERS 2000000
#define LARGE_FILE (1U << 30)

struct stream {
	u64 wanted;   /* the consumer stops once it has had so many */
	u64 produced; /* the producer's */
	u64 consumed; /* the consumer's, as is the next */
	u64 out_of_order;
};

static void produce(struct read_ahead *ahead, void *context)
{
	struct stream *stream = context;

	do {
		for (int i = 0; i < 100; i++, stream->produced++)
			bytes_append(read_ahead_buffer(ahead), &stream->produced, sizeof(u64));
	} while (read_ahead_pass(ahead) && stream->produced < NR_NUMBERS);
}

static bool consume(u8 *items, size_t size, void *context)
{
	struct stream *stream = context;

	for (struct cursor rest = cursor_over(items, size); rest.left;)
		stream->out_of_order += cursor_u64(&rest) != stream->consumed++;
	memset(items, 0, size);
	return stream->consumed < stream->wanted;
}

static void everything_arrives_in_order(void **state)
{
	struct stream stream = { .wanted = ~0ULL };

	assert_true(read_ahead_run(produce, consume, &stream, LARGE_FILE));
	assert_int_equal(stream.consumed, NR_NUMBERS);
	assert_int_equal(stream.out_of_order, 0);
}

static void a_consumer_that_stops_stops_the_producer(void **state)
{
	struct stream stream = { .wanted = NR_NUMBERS / 4 };

	assert_false(read_ahead_run(produce, consume, &stream, LARGE_FILE));
	assert_in_range(stream.produced, stream.wanted, NR_NUMBERS / 2);
	assert_int_equal(stream.out_of_order, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(everything_arrives_in_order),
		cmocka_unit_test(a_consumer_that_stops_stops_the_producer),
	};

	return cmocka_run_group_tests_name("read_ahead", tests, NULL, NULL);
}
