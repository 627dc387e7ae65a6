/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits the text of "sh -c" into tokens, without running or expanding any of it. */
#ifndef WPLAT_CAPTURE_INFER_SHELL_TEXT_H
#define WPLAT_CAPTURE_INFER_SHELL_TEXT_H

#include "util/base.h"

enum shell_token {
	SHELL_DONE,
	SHELL_WORD,
	SHELL_INPUT,  /* the word is the file after a < */
	SHELL_OUTPUT, /* or after a > or >> */
	SHELL_END_OF_COMMAND,
	SHELL_OPEN, /* a subshell */
	SHELL_CLOSE,
};

/* Set ->rest, and leave the others zero. */
struct shell_text {
	const char *rest;
	bool has_here_document; /* so the lines after this one are not all commands */
};

/*
 * Sets *@word, which the caller frees, to the token's word without its quotes. It is empty if there
 * is none, or if only the shell knows it, as with $x or *.o.
 */
enum shell_token shell_text_next(struct shell_text *text, char **word);

#endif
