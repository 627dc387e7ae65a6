/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that reports show, interned so that equal names have equal ids. */
#ifndef WPLAT_ANALYSIS_MODEL_NAMES_H
#define WPLAT_ANALYSIS_MODEL_NAMES_H

#include "analysis/model/script_names.h"
#include "analysis/model/steps.h"

/* Their ids are fixed. */
enum {
	NAME_UNKNOWN,
	NAME_UNSAMPLED,
	NAME_LOST,
	NAME_IDLE,
	NAME_UNPLACED
};

struct names {
	const struct recording *rec;
	struct interner texts;
	/* Ids + 1, worked out on first use. */
	u32 *of_string;
	u32 *of_dso;
	u32 *of_symbol;
	u32 *of_frame;
	struct steps *steps;
	struct script_names scripts;
};

void names_init(struct names *names, const struct recording *rec);
void names_deinit(struct names *names);
u32 names_string(struct names *names, u32 string);
u32 names_dso(struct names *names, u32 dso);
u32 names_symbol(struct names *names, u32 id);
/* FILE:LINE, or else the function. */
u32 names_line(struct names *names, u32 id);
/* These three need a recording that was opened with details. */
const struct steps *names_steps(struct names *names);
const struct step *names_step(struct names *names, const struct account *account);
u32 names_program(struct names *names, const struct account *account);

/* As recorded: it may hold any byte but NUL. It moves when a name is added. */
static inline const char *names_text(const struct names *names, u32 id)
{
	return interner_get(&names->texts, id);
}

#endif
