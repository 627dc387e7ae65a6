// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "render/export/folded.h"
#include "render/export/pprof.h"
#include "render/export/script.h"
#include "render/export/svg.h"
#include "render/format/gzip.h"
#include "render/format/protobuf.h"
#include "render/format/spelling.h"

typedef void exporter(FILE *out, struct selection *selection, enum metric metric);

static char *exported(const struct recording *rec, exporter *write_to)
{
	struct filter filter = {};
	struct selection selection;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_no_error(selection_init(&selection, rec, &filter));
	write_to(out, &selection, METRIC_WALL);
	fclose(out);
	selection_deinit(&selection);
	return text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == *part && !strncmp(text, part, strlen(part));
	return count;
}

static struct writer *begin_scope(struct tape *tape)
{
	struct writer *writer = tape_init(tape);

	writer_scope(writer, 0, "scope");
	writer_scope_time(writer, 0, 0, 0, (const u64[]){ 0 }, 1);
	return writer;
}

/* Each call makes new ids. */
static u32 add_frame(struct writer *writer, const char *name)
{
	struct symbol symbol = { .dso = writer_dso(writer, &(struct dso){}) };

	symbol.name = writer_string(writer, name);
	return writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &symbol) });
}

/* A thread with one sample, which therefore has all of its time. */
static void add_thread(struct writer *writer, u64 id, const char *comm, u32 stack, u64 ns)
{
	writer_account(writer,
		       &(struct account_label){ .id = id, .comm = writer_string(writer, comm) });
	writer_account_time(writer, id, (struct weight){ ns, ns }, (struct weight){});
	writer_sample(writer,
		      &(struct sample){ .account = id, .weight = { 1, 1 }, .stack = stack });
}

/* Commands share stacks, and frames share names. The model is a table of whole lines. */
static void folded_stacks_match_a_model(void **state)
{
	static const char *const names[] = { "a", "b", "c" };
	struct tape tape;
	struct writer *writer = begin_scope(&tape);
	struct interner lines = {};
	u64 seed = 1, total_ns = 0, total_us = 0, expected[1024] = {};
	auto_free char *text = NULL;
	u32 frames[6];

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		frames[i] = add_frame(writer, names[i % 3]);
	for (u64 id = 1; id <= 3000; id++) {
		const char *comm = names[random_below(&seed, 3)];
		size_t depth = 1 + random_below(&seed, 4);
		u64 ns = 1000 + random_bits(&seed, 24);
		char line[16] = { *comm };
		u32 stack[4];

		for (size_t i = 0; i < depth; i++) {
			size_t choice = random_below(&seed, ARRAY_SIZE(frames));

			stack[i] = frames[choice];
			line[2 * i + 1] = ';';
			line[2 * i + 2] = *names[choice % 3];
		}
		add_thread(writer, id, comm, writer_stack(writer, stack, depth), ns);
		expected[interner_add_text(&lines, line)] += ns;
		total_ns += ns;
	}
	text = exported(tape_finish(&tape), folded_write);
	assert_int_equal(occurrences(text, "\n"), interner_count(&lines));
	for (char *rest = text, *previous = ""; *rest;) {
		char *line = strsep(&rest, " ");
		u64 us = strtoull(strsep(&rest, "\n"), NULL, 10);
		u64 ns = expected[interner_add_text(&lines, line)];

		assert_in_range(us, ns / 1000, (ns + 999) / 1000);
		assert_true(strcmp(previous, line) < 0);
		previous = line;
		total_us += us;
	}
	assert_int_equal(total_us, (total_ns + 500) / 1000);
	interner_deinit(&lines);
	tape_deinit(&tape);
}

static void stacks_under_a_microsecond_still_add_up(void **state)
{
	struct tape tape;
	struct writer *writer = begin_scope(&tape);
	auto_free char *text = NULL;

	for (u64 id = 1; id <= 100; id++) {
		auto_free char *name = xformat("f%llu", id);

		add_thread(writer, id, "sh",
			   writer_stack(writer, (u32[]){ add_frame(writer, name) }, 1), 300);
	}
	text = exported(tape_finish(&tape), folded_write);
	assert_int_equal(occurrences(text, " 1\n"), 30);
	assert_int_equal(occurrences(text, "\n"), 30);
	tape_deinit(&tape);
}

static void a_narrow_frame_is_left_out_and_keeps_its_room(void **state)
{
	struct tape tape;
	struct writer *writer = begin_scope(&tape);
	u32 stack = writer_stack(writer, (u32[]){ add_frame(writer, "f") }, 1);
	auto_free char *text = NULL;

	add_thread(writer, 1, "tiny", stack, 100);
	add_thread(writer, 2, "wide", stack, 999900);
	text = exported(tape_finish(&tape), svg_write);
	assert_int_equal(occurrences(text, "<title>tiny"), 0);
	assert_int_equal(occurrences(text, "<title>f\n"), 1);
	assert_contains(text, "data-start=\"100\" data-ns=\"999900\"><title>wide\n");
	tape_deinit(&tape);
}

static void the_deepest_stack_is_whole_in_each_format(void **state)
{
	static const struct {
		exporter *write_to;
		const char *frame;
	} formats[] = { { folded_write, ";deep" },
			{ svg_write, "<title>deep\n" },
			{ script_write, " deep+0x0 " } };
	struct tape tape;
	struct writer *writer = begin_scope(&tape);
	u32 frames[FORMAT_MAX_DEPTH] = { add_frame(writer, "deep") };
	auto_free char *compressed = NULL;

	for (size_t i = 1; i < FORMAT_MAX_DEPTH; i++)
		frames[i] = frames[0];
	add_thread(writer, 1, "", writer_stack(writer, frames, FORMAT_MAX_DEPTH), 1000);
	tape_finish(&tape);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		auto_free char *text = exported(&tape.rec, formats[i].write_to);

		assert_int_equal(occurrences(text, formats[i].frame), FORMAT_MAX_DEPTH);
		assert_contains(text, "[unnamed]");
	}
	compressed = exported(&tape.rec, pprof_write);
	assert_memory_equal(compressed, "\x1f\x8b", 2);
	tape_deinit(&tape);
}

static void no_field_has_a_number_after_a_space(void **state)
{
	static const char letters[] = " 1.a#\n\xff";
	u64 seed = 2;

	for (int round = 0; round < 20000; round++) {
		auto_free char *field = NULL;
		char name[8] = {};

		for (size_t i = random_below(&seed, sizeof(name)); i--;)
			name[i] = letters[random_below(&seed, strlen(letters))];
		field = spell_field(name);
		assert_null(strstr(field, " 1"));
		assert_null(strpbrk(field, "\n\xff"));
		assert_null(strchr(" #", field[0]));
		assert_int_not_equal(field[strlen(field) - 1], ' ');
	}
}

static void protobuf_fields_have_known_bytes(void **state)
{
	static const u8 expected[] = "\x1a\x03\x08\xac\x02"
				     "\x80\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
				     "\x32";
	byte_vec message = {}, part = {};

	protobuf_number(&part, 1, 300);
	protobuf_number(&part, 2, 0);
	protobuf_move(&message, 3, &part);
	protobuf_number(&message, 16, ~0ULL);
	protobuf_move(&message, 6, &part); /* its length is the NUL that ends the literal */
	assert_int_equal(message.count, sizeof(expected));
	assert_memory_equal(message.at, expected, sizeof(expected));
	vec_deinit(&message);
	vec_deinit(&part);
}

static void gzip_gives_back_more_than_its_buffer_holds(void **state)
{
	auto_fclose FILE *file = tmpfile();
	byte_vec bytes = {};
	struct gzip gzip;
	u8 back[200000];
	u64 seed = 3;
	gzFile in;

	while (bytes.count < sizeof(back))
		*vec_push(&bytes) = random_next(&seed);
	gzip_init(&gzip, file);
	gzip_write(&gzip, &bytes);
	gzip_write(&gzip, &(byte_vec){});
	gzip_write(&gzip, &bytes);
	gzip_deinit(&gzip);
	rewind(file);
	in = gzdopen(dup(fileno(file)), "r");
	assert_false(gzdirect(in));
	for (int part = 0; part < 2; part++) {
		assert_int_equal(gzread(in, back, sizeof(back)), sizeof(back));
		assert_memory_equal(back, bytes.at, sizeof(back));
	}
	assert_int_equal(gzread(in, back, 1), 0);
	assert_int_equal(gzclose(in), Z_OK);
	vec_deinit(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(folded_stacks_match_a_model),
		cmocka_unit_test(stacks_under_a_microsecond_still_add_up),
		cmocka_unit_test(a_narrow_frame_is_left_out_and_keeps_its_room),
		cmocka_unit_test(the_deepest_stack_is_whole_in_each_format),
		cmocka_unit_test(no_field_has_a_number_after_a_space),
		cmocka_unit_test(protobuf_fields_have_known_bytes),
		cmocka_unit_test(gzip_gives_back_more_than_its_buffer_holds),
	};

	return cmocka_run_group_tests_name("export", tests, NULL, NULL);
}
