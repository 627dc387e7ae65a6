/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from a command line what a program is doing for a build. */
#ifndef WPLAT_ANALYSIS_MODEL_STEP_RULES_H
#define WPLAT_ANALYSIS_MODEL_STEP_RULES_H

#include "util/base.h"

enum step_kind {
	STEP_OTHER,
	STEP_COMPILE,
	STEP_LINK,
	STEP_ARCHIVE,
	STEP_CRATE,
	STEP_PACKAGE,
	STEP_SCRIPT,
	STEP_SHELL,
	STEP_DRIVER,
	NR_STEP_KINDS
};

/* Each but the first is also the word that a step's name begins with. */
extern const char *const step_kind_names[NR_STEP_KINDS];

#define RULE_PASS (1U << 0)    /* a compiler runs it, for the file that the compiler was given */
#define RULE_UTILITY (1U << 1) /* too small to stand apart from the script that runs it */
#define RULE_WRAPPER (1U << 2) /* if it starts just one step, it is part of that */
#define RULE_SEALED (1U << 3)  /* all that it starts is part of its step */
#define RULE_COMPILER (1U << 4)
#define RULE_QUESTION (1U << 5) /* a build tool that is given no file, as in rustc -vV */
#define RULE_DELAY (1U << 6)	/* it is how a script waits, however long that takes */

struct command {
	const char *program;	  /* for when the words do not say */
	const char *const *words; /* up to a NULL; there may be none */
	const char *folder;	  /* where it started, or "" */
	const char *base;	  /* what the paths in a name are relative to */
};

struct rule_match {
	enum step_kind kind;
	u32 flags;
	u32 nr_sources;
	u32 depth;    /* how many rules it took */
	char *name;   /* NULL if it takes words, and there are none */
	char *suffix; /* what tells it from other work of the same name, or NULL */
	char *link;   /* for a compiler that also links: the name of that step. Otherwise NULL. */
	/* For Go, whose linker knows a program only by a temporary file. They point into the words. */
	const char *makes;
	const char *links;
};

struct rule_match step_rules_apply(const struct command *command);
void rule_match_deinit(struct rule_match *match);
/* The command line, cut to fit a table. The caller frees it. */
char *command_shorten(const struct command *command);

#endif
