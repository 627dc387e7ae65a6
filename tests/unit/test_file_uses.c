// SPDX-License-Identifier: GPL-2.0-only
/* Uses of files, from an engine's batch through the recorder and the store to the reader. */
#include "capture/base/batch.h"
#include "capture/recorder/used_files.h"
#include "fixtures.h"
#include "store/file_uses.h"
#include "store/records.h"

#define READ 0
#define WRITE WPLAT_FILE_WRITTEN
#define SECONDS(count) ((count)*NS_PER_S)

static const struct recording *finish(struct tape *tape, u32 how)
{
	writer_scope(tape->writer, 0, "scope");
	tape_finish(tape);
	recording_deinit(&tape->rec);
	assert_no_error(recording_init(&tape->rec, tape->bytes, tape->size, "tape", how));
	file_uses_sort(tape->rec.file_uses.at, tape->rec.file_uses.count);
	return &tape->rec;
}

/* Records the batch, frees it, and compares the uses with lines of "PID r|w PATH MILLISECONDS". */
static void assert_recorded(byte_vec *batch, u32 how, const char *expected)
{
	struct tape tape;
	struct used_files files = { .writer = tape_init(&tape) };
	auto_free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	batch_for_each(record, batch)
		used_files_take(&files, record);
	used_files_flush(&files);
	used_files_deinit(&files);
	finish(&tape, how);
	vec_for_each(use, &tape.rec.file_uses)
		fprintf(out, "%u %c %s %llu\n", use->pid, use->flags & FILE_WRITTEN ? 'w' : 'r',
			recording_string(&tape.rec, use->path), use->time / NS_PER_MS);
	fclose(out);
	assert_string_equal(text, expected);
	tape_deinit(&tape);
	vec_deinit(batch);
}

static void any_uses_come_back_as_written(void **state)
{
	enum {
		COUNT = 150000,
		NR_PATHS = 300
	};
	auto_free struct file_use *uses = xcalloc_array(COUNT, sizeof(*uses));
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u64 seed = 1;

	for (int i = 0; i < NR_PATHS; i++) {
		auto_free char *path = xformat("/src/%d.h", i);

		writer_string(writer, path);
	}
	/* Half are one process's, which is more than a record holds. */
	for (int i = 0; i < COUNT; i++) {
		uses[i].time = random_bits(&seed, 64);
		uses[i].path = 1 + random_below(&seed, NR_PATHS);
		uses[i].pid = i % 2 ? random_bits(&seed, 32) : 7;
		uses[i].flags = i % 2 ? random_bits(&seed, 32) : 0;
	}
	writer_file_uses(writer, uses, COUNT);
	finish(&tape, READ_DETAILS | READ_ALL_FILES);
	assert_int_equal(tape.rec.file_uses.count, COUNT);
	for (int i = 0; i < COUNT; i++) {
		assert_int_equal(tape.rec.file_uses.at[i].time, uses[i].time);
		assert_int_equal(tape.rec.file_uses.at[i].pid, uses[i].pid);
		assert_int_equal(tape.rec.file_uses.at[i].path, uses[i].path);
		assert_int_equal(tape.rec.file_uses.at[i].flags, uses[i].flags);
	}
	tape_deinit(&tape);
}

/* The write comes last, as it may from an engine that infers it. */
static byte_vec a_source_and_a_product(void)
{
	byte_vec batch = {};

	batch_add_file(&batch, SECONDS(2), 2, "/source", READ);
	batch_add_file(&batch, SECONDS(3), 2, "/product", READ);
	batch_add_file(&batch, SECONDS(1), 1, "/product", WRITE);
	return batch;
}

static void reads_of_sources_are_loaded_only_on_request(void **state)
{
	byte_vec batch = a_source_and_a_product();

	assert_recorded(&batch, READ_ALL_FILES, "");
	batch = a_source_and_a_product();
	assert_recorded(&batch, READ_DETAILS, "1 w /product 1000\n2 r /product 3000\n");
	batch = a_source_and_a_product();
	assert_recorded(&batch, READ_DETAILS | READ_ALL_FILES,
			"1 w /product 1000\n2 r /source 2000\n2 r /product 3000\n");
}

static void a_program_reads_each_version_once(void **state)
{
	struct wplat_record_exec *exec;
	byte_vec batch = {};

	batch_add_file(&batch, SECONDS(1), 1, "/a", WRITE);
	batch_add_file(&batch, SECONDS(2), 2, "/a", READ);
	batch_add_file(&batch, SECONDS(3), 2, "/a", READ);
	batch_add_file(&batch, SECONDS(4), 1, "/a", WRITE);
	batch_add_file(&batch, SECONDS(5), 2, "/a", READ);
	batch_add_file(&batch, SECONDS(6), 2, "/a", READ);
	exec = batch_add(&batch, WPLAT_RECORD_EXEC, SECONDS(7), sizeof(*exec));
	exec->pid = 2;
	batch_add_file(&batch, SECONDS(8), 2, "/a", READ);
	assert_recorded(&batch, READ_DETAILS,
			"1 w /a 1000\n1 w /a 4000\n2 r /a 2000\n2 r /a 5000\n2 r /a 8000\n");
}

static void the_last_of_a_programs_unread_writes_stands_for_all(void **state)
{
	struct wplat_record_exec *exec;
	byte_vec batch = {};

	batch_add_file(&batch, SECONDS(1), 1, "/log", WRITE);
	batch_add_file(&batch, SECONDS(2), 1, "/log", WRITE);
	exec = batch_add(&batch, WPLAT_RECORD_EXEC, SECONDS(3), sizeof(*exec));
	exec->pid = 1;
	batch_add_file(&batch, SECONDS(4), 1, "/log", WRITE);
	batch_add_file(&batch, SECONDS(5), 2, "/log", WRITE);
	assert_recorded(&batch, READ_DETAILS, "1 w /log 2000\n1 w /log 4000\n2 w /log 5000\n");
}

static void only_reads_of_sources_share_a_time(void **state)
{
	byte_vec batch = {};

	batch_add_file(&batch, 1 * NS_PER_MS, 2, "/a.h", READ);
	batch_add_file(&batch, 2 * NS_PER_MS, 2, "/b.h", READ);
	batch_add_file(&batch, 3 * NS_PER_MS, 1, "/made.h", WRITE);
	batch_add_file(&batch, 4 * NS_PER_MS, 2, "/made.h", READ);
	batch_add_file(&batch, 50 * NS_PER_MS, 2, "/c.h", READ);
	assert_recorded(&batch, READ_DETAILS | READ_ALL_FILES,
			"1 w /made.h 3\n2 r /a.h 1\n2 r /b.h 1\n2 r /made.h 4\n2 r /c.h 50\n");
}

static void malformed_records_are_refused(void **state)
{
	/* Flags, pid, count, then a time and a path. */
	static const u8 no_such_path[] = { 0, 1, 1, 5, 100 }, too_few[] = { 0, 1, 2, 5, 2 };
	static const u8 sound[] = { 0, 1, 1, 5, 2 };
	const u8 *bodies[] = { no_such_path, too_few, sound };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(bodies); i++) {
		struct cursor in = cursor_over(bodies[i / 2], sizeof(sound));
		struct tape tape;

		tape_init(&tape);
		finish(&tape, READ_DETAILS | (i % 2 ? READ_ALL_FILES : 0));
		assert_int_equal(record_load(&tape.rec, TAG_FILE_USES, &in) &&
					 file_uses_finish(&tape.rec),
				 bodies[i / 2] == sound);
		tape_deinit(&tape);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_uses_come_back_as_written),
		cmocka_unit_test(reads_of_sources_are_loaded_only_on_request),
		cmocka_unit_test(a_program_reads_each_version_once),
		cmocka_unit_test(the_last_of_a_programs_unread_writes_stands_for_all),
		cmocka_unit_test(only_reads_of_sources_share_a_time),
		cmocka_unit_test(malformed_records_are_refused),
	};

	return cmocka_run_group_tests_name("file uses", tests, NULL, NULL);
}
