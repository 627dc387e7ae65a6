// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "fixtures.h"

static void equal_strings_and_stacks_are_written_once(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_scope(writer, 0, "name");
	assert_int_equal(writer_string(writer, ""), 0);
	assert_int_equal(writer_string(writer, "name"), 1);
	for (int i = 0; i < 3; i++)
		writer_frame(writer, &(struct frame){ .offset = i });
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2, 3 }, 3), 3);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2 }, 2), 2);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 3 }, 2), 4);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2, 3 }, 3), 3);
	assert_int_equal(tape_finish(&tape)->stacks.count, 1 + 4);
	assert_int_equal(tape.rec.strings.count, 1 + 1);
	tape_deinit(&tape);
}

/* Enough strings to fill several chunks, and to make the writer forget the early ones. */
static u32 write_megabytes(struct writer *writer, int count)
{
	auto_free char *text = memset(xcalloc_array(1000001, 1), 'x', 1000000);
	u32 id = 0;

	for (int i = 0; i < count; i++) {
		text[0] = (char)('A' + i);
		id = writer_string(writer, text);
	}
	return id;
}

static void ids_stay_right_when_the_writer_forgets_old_strings(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u32 early = writer_string(writer, "early"), big = write_megabytes(writer, 40);
	u32 again = writer_string(writer, "early");

	writer_scope(writer, 0, "scope");
	assert_string_equal(recording_string(tape_finish(&tape), early), "early");
	assert_int_not_equal(again, early);
	assert_string_equal(recording_string(&tape.rec, again), "early");
	assert_int_equal(recording_string(&tape.rec, big)[0], 'A' + 39);
	tape_deinit(&tape);
}

static void chunks_after_the_last_balanced_one_are_not_read(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u64 balanced;

	writer_scope(writer, 0, "scope");
	writer_scope_time(writer, 0, 0, 10, (u64[]){ 10 }, 1);
	assert_no_error(writer_commit(writer, false));
	balanced = writer_size(writer);
	writer_scope_time(writer, 0, 0, 30, (u64[]){ 0, 20 }, 2);
	write_megabytes(writer, 5);
	assert_int_equal(tape_open(&tape)->end, RECORDING_CUT_SHORT);
	assert_true(tape.size > balanced);
	assert_int_equal(tape.rec.good_bytes, balanced);
	assert_int_equal(tape.rec.scopes.at[0].elapsed_ns, 10);
	tape_deinit(&tape);
}

static void text_that_an_earlier_chunk_had_takes_little_room(void **state)
{
	struct task_event event = { .kind = TASK_EXEC, .args_size = 2000 };
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	char args[2000];
	u64 seed = 1;

	for (size_t i = 0; i < sizeof(args); i++)
		args[i] = (char)random_next(&seed);
	event.args = args;
	writer_scope(writer, 0, "scope");
	for (int i = 0; i < 40; i++) {
		writer_task_event(writer, &event);
		writer_sample(writer, &(struct sample){});
		assert_no_error(writer_commit(writer, false));
	}
	assert_int_equal(tape_finish(&tape)->task_events.count, 40);
	assert_memory_equal(tape.rec.task_events.at[39].args, args, sizeof(args));
	assert_in_range(tape.size, sizeof(args), 4 * sizeof(args));
	tape_deinit(&tape);
}

static void a_full_disk_fails_every_commit(void **state)
{
	auto_close int fd = open("/dev/full", O_WRONLY | O_CLOEXEC);
	struct writer *writer = writer_create(fd);

	for (int last = 0; last < 2; last++) {
		struct error *error = writer_commit(writer, last);

		assert_contains(error ? error->message : NULL, "No space left");
		error_destroy(error);
	}
	writer_destroy(writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_strings_and_stacks_are_written_once),
		cmocka_unit_test(ids_stay_right_when_the_writer_forgets_old_strings),
		cmocka_unit_test(chunks_after_the_last_balanced_one_are_not_read),
		cmocka_unit_test(text_that_an_earlier_chunk_had_takes_little_room),
		cmocka_unit_test(a_full_disk_fails_every_commit),
	};

	return cmocka_run_group_tests_name("writer", tests, NULL, NULL);
}
