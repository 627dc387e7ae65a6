// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "symbols/jit/names.h"
#include "symbols/jit/table.h"

#define NR_CODES 60
#define SPAN 20000

static void names_read_as_their_languages_write_them(void **state)
{
	static const struct {
		const char *listed, *function, *file;
		u32 line;
	} cases[] = {
		{ "JS:*draw /src/app.js:12:3", "draw (app.js:12)", "/src/app.js", 12 },
		{ "JS:o+'draw file:///src/app.js:12:3", "draw (app.js:12)", "/src/app.js", 12 },
		{ "LazyCompile:~open /my src/app.js:7", "open (app.js:7)", "/my src/app.js", 7 },
		{ "JS:^get size node:fs:40:11", "get size (node:fs:40)", "node:fs", 40 },
		{ "Script:~ /a.js:1:1", "<anonymous> (a.js:1)", "/a.js", 1 },
		{ "JS:~e /a.min.js:1:9000", "e (a.min.js:1:9000)", "/a.min.js", 1 },
		{ "Eval:~ :1:1", "<anonymous> (<eval>:1)", NULL, 1 },
		{ "int[] a.B$C.sum(int, a.D)", "a.B$C.sum", NULL, 0 },
		{ "void a.B$$Lambda$12/0x0000000800c01234.run()", "a.B$$Lambda.run", NULL, 0 },
		{ "int a.Form$MH/0x00007f00.invoke(int)", "a.Form$MH.invoke", NULL, 0 },
		{ "StubRoutines (1)", "StubRoutines (1)", NULL, 0 },
		{ "void ns::f<1.5>(int)", "void ns::f<1.5>(int)", NULL, 0 },
		{ "py::draw:/app.py", "py::draw:/app.py", NULL, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct jit_name name;

		jit_name_init(&name, cases[i].listed);
		assert_string_equal(name.function, cases[i].function);
		assert_string_equal(name.file ?: "none", cases[i].file ?: "none");
		assert_int_equal(name.line, cases[i].line);
		jit_name_deinit(&name);
	}
}

static void a_spoiled_file_name_gives_a_line_only_in_the_functions_own_file(void **state)
{
	char spoiled[] = "0123456789abcdef/other.js";
	struct jit_name name;

	memset(spoiled, JIT_SPOILED, JIT_SPOILED_BYTES);
	jit_name_init(&name, "JS:*f /home/me/project/first.js:3:1");
	jit_name_set_line(&name, spoiled, 50);
	assert_int_equal(name.line, 3);
	memcpy(spoiled + JIT_SPOILED_BYTES, "/first.js", sizeof("/first.js"));
	jit_name_set_line(&name, spoiled, 50);
	assert_int_equal(name.line, 50);
	assert_string_equal(name.file, "/home/me/project/first.js");
	jit_name_deinit(&name);
}

static bool covers(const struct jit_code *code, u64 address)
{
	return address - code->start < code->size;
}

/* Code number N is listed at time N. It lives until later code covers either of its ends. */
static const struct jit_code *expected_at(const struct jit_code *codes, u64 address, u64 time)
{
	const struct jit_code *found = NULL;

	for (const struct jit_code *code = codes; code <= codes + time; code++)
		if (covers(code, address))
			found = code;
	for (const struct jit_code *code = found; found && ++code <= codes + time;)
		if (covers(code, found->start) || covers(code, found->start + found->size - 1))
			return NULL;
	return found;
}

static void overlapping_code_matches_a_model(void **state)
{
	unsigned int seed = 1;

	for (int round = 0; round < 20; round++) {
		struct jit_table table = {};

		for (u32 i = 0; i < NR_CODES; i++)
			jit_table_add(
				&table,
				(struct jit_code){ .start = rand_r(&seed) % SPAN,
						   .size = 1 + rand_r(&seed) % (i % 8 ? 300 : 9000),
						   .from = i });
		for (int i = 0; i < 2000; i++) {
			u64 address = rand_r(&seed) % SPAN, time = rand_r(&seed) % NR_CODES;

			assert_ptr_equal(jit_table_find(&table, address, time).code,
					 expected_at(table.codes.at, address, time));
		}
		jit_table_deinit(&table);
	}
}

static void a_new_listing_ends_only_the_code_that_it_leaves_out(void **state)
{
	struct jit_code kept = { .start = 100, .size = 10 }, left = { .start = 200, .size = 10 };
	struct jit_table table = {};

	jit_table_add(&table, kept);
	jit_table_add(&table, left);
	jit_table_retire(&table, 50);
	kept.from = 50;
	jit_table_relist(&table, kept);
	assert_int_equal(table.codes.count, 2);
	assert_non_null(jit_table_find(&table, 105, 60).code);
	assert_non_null(jit_table_find(&table, 205, 40).code);
	assert_null(jit_table_find(&table, 205, 60).code);
	jit_table_deinit(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_read_as_their_languages_write_them),
		cmocka_unit_test(a_spoiled_file_name_gives_a_line_only_in_the_functions_own_file),
		cmocka_unit_test(overlapping_code_matches_a_model),
		cmocka_unit_test(a_new_listing_ends_only_the_code_that_it_leaves_out),
	};

	return cmocka_run_group_tests_name("jit", tests, NULL, NULL);
}
