/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool's unit tests share: seeded numbers, and recordings made in memory. */
#ifndef WPLAT_TESTS_FIXTURES_H
#define WPLAT_TESTS_FIXTURES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "store/recording.h"
#include "store/writer.h"
#include "util/file.h"

#include <cmocka.h>

static inline u64 random_next(u64 *seed)
{
	u64 high = *seed = *seed * 6364136223846793005ULL + 1;

	*seed = *seed * 6364136223846793005ULL + 1;
	return (high >> 32 << 32) | *seed >> 32;
}

static inline u64 random_below(u64 *seed, u64 limit)
{
	return limit ? random_next(seed) % limit : 0;
}

/* A number of up to @bits bits. Each length is as likely as the next. */
static inline u64 random_bits(u64 *seed, unsigned int bits)
{
	u64 length = random_below(seed, bits + 1);

	return length ? random_next(seed) >> (64 - length) : 0;
}

/* cmocka's failures do not return, but are not declared so. */
static inline void assert_no_error(const struct error *error)
{
	if (!error)
		return;
	fail_msg("%s", error->message);
	abort();
}

static inline void assert_contains(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("\"%s\" is not in:\n%s", part, text ?: "(null)");
}

/* Frees the error. */
static inline void assert_refused(struct error *error, const char *message, const char *remedy)
{
	assert_contains(error ? error->message : NULL, message);
	assert_contains(error ? error->remedy : NULL, remedy);
	error_destroy(error);
}

/* A recording that is written through ->writer and then read through ->rec. */
struct tape {
	int fd;
	struct writer *writer;
	char *bytes;
	size_t size;
	struct recording rec;
};

static inline struct writer *tape_init(struct tape *tape)
{
	*tape = (struct tape){ .fd = memfd_create("tape", MFD_CLOEXEC) };
	assert_true(tape->fd >= 0);
	tape->writer = writer_create(tape->fd);
	return tape->writer;
}

/* Opens what has been written so far. */
static inline const struct recording *tape_open(struct tape *tape)
{
	tape->bytes = file_read(&tape->size, "/proc/self/fd/%d", tape->fd);
	assert_int_equal(tape->size, writer_size(tape->writer));
	assert_no_error(recording_init(&tape->rec, tape->bytes, tape->size, "tape",
				       READ_DETAILS | READ_NATIVE));
	return &tape->rec;
}

static inline const struct recording *tape_finish(struct tape *tape)
{
	assert_no_error(writer_commit(tape->writer, true));
	return tape_open(tape);
}

static inline void tape_deinit(struct tape *tape)
{
	recording_deinit(&tape->rec);
	writer_destroy(tape->writer);
	free(tape->bytes);
	close(tape->fd);
}

typedef VEC(struct sample) sample_vec;

static inline void collect_sample(const struct sample *sample, void *samples)
{
	*vec_push((sample_vec *)samples) = *sample;
}

#endif
