/* SPDX-License-Identifier: GPL-2.0-only */
/* Names a script's function by its file too, as in "parse (lexer.py)". */
#ifndef WPLAT_ANALYSIS_MODEL_SCRIPT_NAMES_H
#define WPLAT_ANALYSIS_MODEL_SCRIPT_NAMES_H

#include "store/recording.h"

/* All zeros is a table that is yet to be filled. */
struct script_names {
	struct interner names; /* each function, with each end of its path */
	u32_vec paths;	       /* by name: the one path that has it, or else 0 */
};

/* With as much of the path as tells it from others of that name. The caller frees it. */
char *script_names_get(struct script_names *names, const struct recording *rec,
		       const struct symbol *symbol);
void script_names_deinit(struct script_names *names);
/* The length of the function's own name, if @shown has this form; or else 0. */
size_t script_name_length(const char *shown);

#endif
