// SPDX-License-Identifier: GPL-2.0-only
/* The files that command lines, shell text and depfiles name. */
#include "capture/infer/depfile.h"
#include "capture/infer/named_files.h"
#include "fixtures.h"

#define FOLDER "/nowhere/src"

/* Compares with paths from FOLDER, each after < for an input, > for an output, + for a depfile. */
static void assert_files(const char *script, const char *expected)
{
	auto_free char *text = NULL;
	named_file_vec files = {};
	word_list words = {};
	size_t size;
	FILE *out = open_memstream(&text, &size);

	words_add_args(&words, "sh\0-ec", sizeof("sh\0-ec"));
	*vec_push(&words) = xformat("%s", script);
	named_files_add(&files, &words, (struct launch){ .folder = FOLDER });
	vec_for_each(file, &files)
		fprintf(out, "%s%s%s%s%s", file == files.at ? "" : " ",
			file->role & NAMED_INPUT ? "<" : "", file->role & NAMED_OUTPUT ? ">" : "",
			file->role & NAMED_DEPFILE ? "+" : "",
			word_after(file->path, FOLDER "/") ?: file->path);
	fclose(out);
	assert_string_equal(text, expected);
	named_files_deinit(&files);
	words_deinit(&words);
}

static void options(void **state)
{
	assert_files("./gen a --in=b -oc --output d of=e -v", "<./gen a b >c >d of=e e");
	assert_files("grep -o x a", "<x <a");
	assert_files("cp -p a b; touch -r c d", "<a >b >d");
	assert_files("cmake -E copy a b", "<a >b");
	assert_files("echo a; rm b; make c", "");
}

static void compilers(void **state)
{
	assert_files("cc -DX=a.h -MD -MT t -MF a.dep -c a.c -o a.o", ">+a.dep a.c >a.o");
	assert_files("arm-none-eabi-gcc-12 -MMD -c a.c -o o/a.o", "a.c >o/a.o >+o/a.d");
	assert_files("cc -MD -c lib/a.c", "lib/a.c >a.o >+a.d");
	assert_files("cc -Wp,-MMD,.a.d -Wl,-soname,x.so,-T,a.ld", ">+.a.d a.ld");
	assert_files("cc1 -MD a.d a.c", ">+a.d a.c");
	assert_files("ar rc x.a y.a", "rc <>x.a y.a");
	assert_files("rustc --emit dep-info=d,link --extern a=liba.rmeta",
		     ">+d a=liba.rmeta liba.rmeta");
	assert_files("rustc --crate-name a -C extra-filename=-1 --out-dir o",
		     "extra-filename=-1 -1 >o/liba-1.rmeta >o/liba-1.rlib >o/liba-1.so >o/liba-1.a "
		     ">o/a-1 >+o/a-1.d");
}

static void shell_syntax(void **state)
{
	assert_files("echo>a 2>>b 2>&1 <'c d' >|\"e\\\"\"f\\ g", ">a >b <c d >e\"f g");
	assert_files("if X=1 cat a; then cat b | tee c; fi # > d", "<a <b >c");
	assert_files("cat a \\\n b\ncat '$c'", "<a <b <$c");
	assert_files("cat <<END > a\nx > b\nEND", ">a");
	assert_files("bash -o pipefail -c 'cat a > b'", ">b <a");
}

static void what_only_the_shell_knows_is_left_out(void **state)
{
	assert_files("cat $a ${b} \"$(cat c > d)\" `cat e` *.f ~/g h > $i", "<h");
	assert_files("cd $x; cat a /b", "</b");
	assert_files("cat a 'b", "<a");
	assert_files("cat a $((((", "<a");
	assert_files("((((((((((((cat a))))))))))))", "");
}

static void folders(void **state)
{
	assert_files("(cd sub && cat a); cat b; cd /c; cat d", "<sub/a <b </c/d");
	assert_files("cd src && cat a", "<a");
}

static void assert_listed(void (*parse)(const char *, word_list *), const char *text,
			  const char *expected)
{
	word_list paths = {};
	byte_vec joined = {};

	parse(text, &paths);
	vec_for_each(path, &paths) {
		bytes_append(&joined, *path, strlen(*path));
		*vec_push(&joined) = '|';
	}
	*vec_push(&joined) = '\0';
	assert_string_equal((char *)joined.at, expected);
	vec_deinit(&joined);
	words_deinit(&paths);
}

static void lists(void **state)
{
	assert_listed(depfile_parse, "a.o a.d: a.c \\\n b\\ c.h $$d\\#.h\n\nb.h:\n# e: f\ng : h",
		      "a.c|b c.h|$d#.h|h|");
	assert_listed(depfile_parse, "no rule here\n", "");
	assert_listed(depfile_parse, ": \\", "\\|");
	assert_listed(importcfg_parse, "# x\nimportmap a=b\npackagefile a/b=/w/b.a\npackagefile c",
		      "/w/b.a|");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options),
		cmocka_unit_test(compilers),
		cmocka_unit_test(shell_syntax),
		cmocka_unit_test(what_only_the_shell_knows_is_left_out),
		cmocka_unit_test(folders),
		cmocka_unit_test(lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
