// SPDX-License-Identifier: GPL-2.0-only
/* The names that command lines get. */
#include "analysis/model/step_rules.h"
#include "fixtures.h"
#include "util/path.h"

#define MAX_WORDS 32

/* Words have spaces between them. A ~ is a space inside one. */
static void assert_named(const char *line, const char *expected)
{
	auto_free char *copy = xformat("%s", line);
	const char *words[MAX_WORDS] = {};
	struct rule_match match;
	size_t count = 0;

	for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
		for (char *tilde; (tilde = strchr(word, '~'));)
			*tilde = ' ';
		words[count++] = word;
	}
	match = step_rules_apply(
		&(struct command){ "", words, "/home/me/app/src", "/home/me/app" });
	assert_string_equal(match.name, expected);
	rule_match_deinit(&match);
}

static void compilers(void **state)
{
	assert_named("gcc -O2 -c -o parse.o parse.c", "compile src/parse.c");
	assert_named("/usr/bin/x86_64-linux-gnu-g++-12 -c ../lib/./a.cc", "compile lib/a.cc");
	assert_named("clang-14 -MD -MF a.d -include conf.h -c /home/me/app/a.c", "compile a.c");
	assert_named("cc -MD a.c -c", "compile src/a.c");
	assert_named("cc1 -MD a.d -dumpbase b.c a.c -o /tmp/cc1.s", "compile src/a.c");
	assert_named("cc -S a.c -o a.s", "compile src/a.c");
	assert_named("cc -c a.c b.c c.c", "compile src/a.c and 2 more");
	assert_named("cc -c /usr/src/x.c", "compile /usr/src/x.c");
	assert_named("cc -c my~file.c", "compile src/my file.c");
	assert_named("javac -d out A.java B.java", "compile src/A.java and 1 more");
	assert_named("ccache distcc gcc -c a.c", "compile src/a.c");
	assert_named("gcc a.c b.o -o app", "compile src/a.c");
	assert_named("gcc --version", "gcc --version");
	assert_named("ccache -s", "ccache -s");
}

static void linkers_and_archivers(void **state)
{
	assert_named("gcc a.o b.o -o ../app -lm", "link app");
	assert_named("gcc a.o", "link src/a.out");
	assert_named("ld.lld --output=app a.o", "link src/app");
	assert_named("aarch64-linux-gnu-ld -oapp a.o", "link src/app");
	assert_named("mold -o", "mold -o");
	assert_named("llvm-ar rcs libx.a a.o", "archive src/libx.a");
	assert_named("ranlib libx.a", "archive src/libx.a");
	assert_named("tar cf x.a dir", "tar cf x.a dir");
}

static void rust_and_go(void **state)
{
	assert_named("rustc --crate-name serde --edition=2018 src/lib.rs", "crate serde");
	assert_named("rustc --crate-name build_script_build --out-dir /t/build/serde-json-12ab",
		     "crate serde-json/build.rs");
	assert_named("/t/build/serde-12ab/build-script-build", "script serde/build.rs");
	assert_named("rustc main.rs", "crate src/main.rs");
	assert_named("/go/pkg/tool/compile -o /w/_pkg_.a -p net/http -pack a.go",
		     "package net/http");
	assert_named("/go/pkg/tool/link -o /w/exe/a.out -importcfg /w/cfg", "link a.out");
	assert_named("compile -o /w/_pkg_.a -p main -pack ../cmd/one/m.go", "package ./cmd/one");
	assert_named("compile -o /w/_pkg_.a -p main -pack ../m.go", "package main");
	assert_named("link a b", "link a b");
	assert_named("go build ./...", "driver go");
}

static void scripts_and_drivers(void **state)
{
	assert_named("python3.11 -u -W ignore ../tools/gen.py -c x", "script tools/gen.py");
	assert_named("python3 -m pip install", "script pip");
	assert_named("python3 -X dev -umjson.tool", "script json.tool");
	assert_named("python3 -Wignore -Im venv env", "script venv");
	assert_named("python3 -I gen.py -m x", "script src/gen.py");
	assert_named("python3 -m", "python3 -m");
	assert_named("python3 -c print(1)", "python3 -c print(1)");
	assert_named("perl -ne print", "perl -ne print");
	assert_named("/bin/sh ../configure --prefix=/usr", "script configure");
	assert_named("bash -o pipefail -ec cd~x~&&~~\n\tls", "shell cd x && ls");
	assert_named("bash", "bash");
	assert_named("python3 /usr/bin/meson compile", "driver meson");
	assert_named("make -j8", "driver make");
	assert_named("cmake -P gen.cmake", "script src/gen.cmake");
	assert_named("awk -f gen.awk in", "script src/gen.awk");
}

static void unknown_programs_are_shortened(void **state)
{
	assert_named("/usr/bin/xz -9 /home/me/app/out.tar", "xz -9 out.tar");
	assert_named("tool 123456789012345678901234567890123456789012345678901ééééé",
		     "tool 123456789012345678901234567890123456789012345678901...");
	assert_named("sh sh sh sh sh sh sh sh sh sh sh sh x", "script src/sh");
}

static void assert_path(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}

static void paths(void **state)
{
	assert_path(path_resolve("/a/b", "../c//./d/"), "/a/c/d");
	assert_path(path_resolve("/a", "../../../c"), "/c");
	assert_path(path_resolve("/a", "/x/.."), "/");
	assert_path(path_resolve("", "../../a/../b"), "../../b");
	assert_path(path_resolve("", "a/.."), "");
	assert_path(path_relative("/a/b/c", "/a/b/cd/e"), "../cd/e");
	assert_path(path_relative("/a/b/c", "/a/x"), "../../x");
	assert_path(path_relative("/a/b/c/d", "/a/x"), "/a/x");
	assert_path(path_relative("/a", "/x"), "/x");
	assert_path(path_relative("", "x"), "x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compilers),
		cmocka_unit_test(linkers_and_archivers),
		cmocka_unit_test(rust_and_go),
		cmocka_unit_test(scripts_and_drivers),
		cmocka_unit_test(unknown_programs_are_shortened),
		cmocka_unit_test(paths),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
