// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

/* A header chunk, and then one for each checkpoint. Each adds 10 ns, 7 of them on a CPU. */
#define NR_CHUNKS 4

struct chunked {
	struct tape tape;
	size_t starts[NR_CHUNKS + 1];
};

static int chunked_create(void **state)
{
	struct chunked *file = xnew(struct chunked);
	struct writer *writer = tape_init(&file->tape);

	file->starts[0] = writer_size(writer);
	writer_info(writer, "engine", "module");
	for (int i = 0; i < NR_CHUNKS; i++) {
		if (i == 1) {
			writer_scope(writer, 0, "scope");
			writer_account(writer, &(struct account_label){ .id = 1 });
		}
		if (i) {
			writer_sample(writer, &(struct sample){ .account = 1, .time = 1000 * i });
			writer_scope_time(writer, 0, 0, 10 * i, (u64[]){ 3, 7 }, 2);
			writer_account_time(writer, 1, (struct weight){ 7, 7 }, (struct weight){});
		}
		assert_no_error(writer_commit(writer, i == NR_CHUNKS - 1));
		file->starts[i + 1] = writer_size(writer);
	}
	tape_open(&file->tape);
	*state = file;
	return 0;
}

static int chunked_destroy(void **state)
{
	tape_deinit(&((struct chunked *)*state)->tape);
	free(*state);
	return 0;
}

/* Opens a copy of exactly @size bytes, with one of them changed by @flip. */
static void assert_stops_at(const struct chunked *file, size_t size, size_t at, u8 flip)
{
	auto_free u8 *copy = memcpy(xcalloc_array(size, 1), file->tape.bytes, size);
	struct recording rec;
	struct error *error;
	int whole = 0;

	while (file->starts[whole + 1] <= at)
		whole++;
	if (flip)
		copy[at] ^= flip;
	error = recording_init(&rec, copy, size, "file", 0);
	if (whole < 2) {
		assert_refused(error, flip ? "file is damaged" : "file is cut short", "again");
		return;
	}
	assert_no_error(error);
	assert_int_equal(rec.end, flip ? RECORDING_DAMAGED : RECORDING_CUT_SHORT);
	assert_int_equal(rec.good_bytes, file->starts[whole]);
	assert_int_equal(rec.scopes.at[0].elapsed_ns, 10 * (whole - 1));
	assert_int_equal(rec.accounts.at[0].total.wall_ns, 7 * (whole - 1));
	assert_int_equal(rec.accounts.at[0].nr_samples, whole - 1);
	recording_deinit(&rec);
}

static void a_file_cut_anywhere_keeps_its_whole_chunks(void **state)
{
	const struct chunked *file = *state;

	assert_int_equal(file->tape.rec.end, RECORDING_WHOLE);
	for (size_t size = 1; size < file->tape.size; size++)
		assert_stops_at(file, size, size, 0);
}

static void flip_each_bit(const struct chunked *file, size_t from, size_t to)
{
	for (size_t at = from; at < to; at++)
		for (int bit = 0; bit < 8; bit++)
			assert_stops_at(file, file->tape.size, at, 1 << bit);
}

static void a_flipped_bit_reads_as_damage(void **state)
{
	const struct chunked *file = *state;

	for (int i = 0; i < NR_CHUNKS; i++)
		flip_each_bit(file, file->starts[i] + sizeof(u32), file->starts[i + 1]);
}

/* Such a chunk can seem to run past the end, like one that was cut. */
static void a_flipped_bit_in_a_stored_size_reads_as_damage(void **state)
{
	const struct chunked *file = *state;

	for (int i = 0; i < NR_CHUNKS; i++)
		flip_each_bit(file, file->starts[i], file->starts[i] + sizeof(u32));
}

static void other_files_and_newer_versions_are_refused(void **state)
{
	struct tape *tape = &((struct chunked *)*state)->tape;
	struct recording rec;

	assert_refused(recording_init(&rec, NULL, 0, "file", 0), "file is empty", "record");
	assert_refused(recording_init(&rec, "#!", 2, "file", 0), "not a recording", "-i");
	tape->bytes[offsetof(struct file_header, version)] = 100;
	assert_refused(recording_init(&rec, tape->bytes, tape->size, "file", 0),
		       "file has format version 100", "newer wplat");
	tape->bytes[7] ^= 1;
	assert_refused(recording_init(&rec, tape->bytes, tape->size, "file", 0), "not a recording",
		       "-i");
}

#define chunked_test(test) cmocka_unit_test_setup_teardown(test, chunked_create, chunked_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		chunked_test(a_file_cut_anywhere_keeps_its_whole_chunks),
		chunked_test(a_flipped_bit_reads_as_damage),
		chunked_test(a_flipped_bit_in_a_stored_size_reads_as_damage),
		chunked_test(other_files_and_newer_versions_are_refused),
	};

	return cmocka_run_group_tests_name("damage", tests, NULL, NULL);
}
