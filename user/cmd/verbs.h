/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WPLAT_CMD_VERBS_H
#define WPLAT_CMD_VERBS_H

#include "cmd/cmdline.h"

extern const struct verb record_verb;
extern const struct verb report_verb;
extern const struct verb waits_verb;
extern const struct verb spans_verb;
extern const struct verb path_verb;
extern const struct verb predict_verb;
extern const struct verb export_verb;
extern const struct verb script_verb;
extern const struct verb stat_verb;
extern const struct verb annotate_verb;
extern const struct verb diff_verb;
extern const struct verb top_verb;
extern const struct verb list_verb;
extern const struct verb doctor_verb;
extern const struct verb help_verb;

/* In the order of the help, up to a NULL. */
extern const struct verb *const verbs[];
/* What is said of the program as a whole. It has no name, no options and nothing to run. */
extern const struct verb overview;

#define verb_for_each(verb) \
	for (const struct verb *const *next = verbs, *verb; (verb = *next); next++)

/* Exits if there is none. */
const struct verb *verb_find(const char *name);

#endif
