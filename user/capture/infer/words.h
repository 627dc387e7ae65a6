/* SPDX-License-Identifier: GPL-2.0-only */
/* Command lines as lists of words, and the kinds of program that they start. */
#ifndef WPLAT_CAPTURE_INFER_WORDS_H
#define WPLAT_CAPTURE_INFER_WORDS_H

#include "util/base.h"

/* It owns its words. */
typedef VEC(char *) word_list;

/* When, where and by whom a command was started. */
struct launch {
	u64 time;
	const char *folder; /* NULL if that is unknown */
	u32 user;
};

/* @args are words that each end in a NUL, though the last may lack it. */
void words_add_args(word_list *words, const char *args, size_t size);
void words_deinit(word_list *words);
/* @list has a space between each two words. */
bool word_is_in(const char *list, const char *word);
bool word_ends_with(const char *word, const char *ending);
/* What follows @prefix, or NULL if it does not start so. */
const char *word_after(const char *word, const char *prefix);

enum tool {
	TOOL_OTHER,
	TOOL_COMPILER, /* with the options of cc */
	TOOL_PASS,     /* a compiler's own, or an assembler or linker */
	TOOL_RUSTC,
	TOOL_GO,
	TOOL_JAVAC,
	TOOL_ARCHIVER,
	TOOL_SHELL,
	TOOL_CMAKE,
	TOOL_COPIER, /* writes its last operand */
	TOOL_READER, /* writes none of its operands */
	TOOL_WRITER, /* writes all of them */
	TOOL_NO_FILES,
};

enum tool tool_of(const char *program);

#endif
