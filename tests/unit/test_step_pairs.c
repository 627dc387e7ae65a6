// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/step_pairs.h"

#include "fixtures.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* @rows has the row of each step of @before, and then of each of @after. */
static void assert_rows(const char *const *before, const char *const *after,
			const char *const *rows)
{
	const char *const *sides[NR_SIDES] = { before, after };
	struct step_pairs pairs = {};
	struct interner texts = {};

	for (enum side side = 0; side < NR_SIDES; side++)
		for (const char *const *name = sides[side]; *name; name++)
			step_pairs_add(&pairs, side, interner_add_text(&texts, *name));
	step_pairs_settle(&pairs, &texts);
	for (enum side side = 0; side < NR_SIDES; side++)
		for (const char *const *name = sides[side]; *name; name++) {
			u64 row = map_get(&pairs.shared[side], interner_add_text(&texts, *name));

			assert_string_equal(interner_get(&texts, row - 1), *rows++);
		}
	step_pairs_deinit(&pairs);
	interner_deinit(&texts);
}

static void assert_same(const char *before, const char *after)
{
	assert_rows(NAMES(before), NAMES(after), NAMES(after, after));
}

static void assert_apart(const char *before, const char *after)
{
	assert_rows(NAMES(before), NAMES(after), NAMES(before, after));
}

static void build_folders_do_not_matter(void **state)
{
	assert_same("compile /ci/41/src/a.c", "compile ../src/a.c");
	assert_same("link debug/app", "link release/app");
	assert_rows(NAMES("compile b1/x/util.c", "compile b1/y/util.c", "compile b1/sha256.c",
			  "compile b1/sha512.c"),
		    NAMES("compile b2/y/util.c", "compile b2/x/util.c", "compile b2/sha256.c",
			  "compile b2/sha512.c"),
		    NAMES("compile b2/x/util.c", "compile b2/y/util.c", "compile b2/sha256.c",
			  "compile b2/sha512.c", "compile b2/y/util.c", "compile b2/x/util.c",
			  "compile b2/sha256.c", "compile b2/sha512.c"));
}

static void temporary_names_do_not_matter(void **state)
{
	assert_same("compile /tmp/ccAb3xYz.s", "compile /tmp/ccqwerty.s");
	assert_same("script /tmp/tmp.abcdefghij", "script /var/tmp/tmp.K3LmnOp9Qr");
	assert_same("link conftest.4711", "link conftest.815");
	assert_same("link deps/app-0123abcd4567ef89", "link deps/app-fedc9876ba543210");
	assert_rows(NAMES("link cmTC_1a2b3", "link cmTC_99f00", "link app"),
		    NAMES("link cmTC_7c7c7", "link app"),
		    NAMES("link *", "link *", "link app", "link *", "link app"));
}

static void options_do_not_matter(void **state)
{
	assert_same("xz -k a.tar", "xz -T2 -k a.tar");
	assert_same("xz (arguments missed)", "xz a.tar");
	assert_same("shell tar c . | gzip", "shell tar c src | xz");
	assert_rows(NAMES("xz a", "xz b"), NAMES("xz -T 2 b", "xz -T 2 a"),
		    NAMES("xz -T 2 a", "xz -T 2 b", "xz -T 2 b", "xz -T 2 a"));
}

static void a_suffix_that_one_build_lacks_does_not_matter(void **state)
{
	assert_same("compile x.c -o a.o", "compile x.c");
	assert_same("compile debug/x.c", "compile release/x.c -o a.o");
	assert_rows(NAMES("compile x.c -o a.o", "compile x.c -o b.o"), NAMES("compile x.c"),
		    NAMES("compile x.c", "compile x.c", "compile x.c"));
	assert_rows(NAMES("script gen"), NAMES("script gen in a", "script gen in b"),
		    NAMES("script gen", "script gen", "script gen"));
	assert_apart("compile x.c -o a.o", "compile x.c -o b.o");
	assert_apart("compile x.c -o a.o", "compile y.c");
}

static void different_steps_stay_apart(void **state)
{
	assert_apart("compile a.c", "compile b.c");
	assert_apart("compile a.c", "link a.c");
	assert_apart("gzip a.tar", "xz a.tar");
	assert_apart("", "-");
	assert_rows(NAMES("compile x/a.c"), NAMES("compile x/a.c", "compile y/a.c"),
		    NAMES("compile x/a.c", "compile x/a.c", "compile y/a.c"));
	assert_rows(NAMES("cp a", "cp b"), NAMES("cp c"), NAMES("cp a", "cp b", "cp c"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(build_folders_do_not_matter),
		cmocka_unit_test(temporary_names_do_not_matter),
		cmocka_unit_test(options_do_not_matter),
		cmocka_unit_test(a_suffix_that_one_build_lacks_does_not_matter),
		cmocka_unit_test(different_steps_stay_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
