// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/words.h"
#include "util/file.h"

void words_add_args(word_list *words, const char *args, size_t size)
{
	for (size_t at = 0, length; at < size; at += length + 1) {
		length = strnlen(args + at, size - at);
		*vec_push(words) = xstrndup_text(args + at, length);
	}
}

void words_deinit(word_list *words)
{
	vec_for_each(word, words)
		free(*word);
	vec_deinit(words);
}

bool word_is_in(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *end; *list; list = end + !!*end) {
		end = strchrnul(list, ' ');
		if ((size_t)(end - list) == length && !memcmp(list, word, length))
			return true;
	}
	return false;
}

bool word_ends_with(const char *word, const char *ending)
{
	const char *last = word + strlen(word);

	return (size_t)(last - word) >= strlen(ending) && !strcmp(last - strlen(ending), ending);
}

const char *word_after(const char *word, const char *prefix)
{
	return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

static enum tool tool_named(const char *name)
{
	static const char *const names[] = {
		[TOOL_COMPILER] = "cc c++ gcc g++ clang clang++ gfortran flang icx icpx nvcc "
				  "ccache sccache distcc icecc",
		[TOOL_PASS] = "cc1 cc1plus as collect2 ld ld.bfd ld.gold ld.lld ld.mold lld mold",
		[TOOL_RUSTC] = "rustc clippy-driver",
		[TOOL_GO] = "compile link asm cgo",
		[TOOL_JAVAC] = "javac kotlinc scalac",
		[TOOL_ARCHIVER] = "ar ranlib",
		[TOOL_SHELL] = "sh bash dash ash ksh mksh zsh",
		[TOOL_CMAKE] = "cmake",
		[TOOL_COPIER] = "cp mv install copy copy_if_different rename",
		[TOOL_READER] = "cat cmp diff grep egrep fgrep head tail wc cut nm readelf objdump "
				"md5sum sha1sum sha256sum . source",
		[TOOL_WRITER] = "touch tee",
		[TOOL_NO_FILES] = ": [ [[ test echo printf true false sleep rm rmdir mkdir ls stat "
				  "chmod ln basename dirname readlink realpath set export trap for "
				  "case make gmake ninja remove cmake_echo_color",
	};

	for (size_t tool = TOOL_OTHER + 1; tool < ARRAY_SIZE(names); tool++)
		if (word_is_in(names[tool], name))
			return tool;
	return TOOL_OTHER;
}

/* A toolchain's programs have names such as aarch64-linux-gnu-gcc-12. */
enum tool tool_of(const char *program)
{
	auto_free char *name = xformat("%s", path_basename(program));
	enum tool tool = tool_named(name);
	char *dash = strrchr(name, '-');

	if (tool || !dash)
		return tool;
	if (!dash[1 + strspn(dash + 1, "0123456789.")]) {
		*dash = '\0';
		dash = strrchr(name, '-');
	}
	tool = tool_named(dash ? dash + 1 : name);
	return tool == TOOL_COMPILER || tool == TOOL_PASS || tool == TOOL_ARCHIVER ? tool :
										     TOOL_OTHER;
}
