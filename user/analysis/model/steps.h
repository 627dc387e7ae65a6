/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups programs into the steps of a build. */
#ifndef WPLAT_ANALYSIS_MODEL_STEPS_H
#define WPLAT_ANALYSIS_MODEL_STEPS_H

#include "analysis/model/programs.h"
#include "analysis/model/step_rules.h"

/* One run of a step. Several can have the same name. */
struct step {
	u32 name;
	u32 plain_name; /* without the suffix that tells it from other work of that name */
	enum step_kind kind;
	u64 start;
	u64 end;
	u32 status; /* of its first process */
};

struct steps {
	struct programs programs;
	VEC(struct step) all; /* step 0 is a blank one */
	u32 *of_program;
	u32 *bases; /* for each program: a string, the folder that its paths are shown from */
};

/* The steps' names are added to @texts. */
void steps_init(struct steps *steps, const struct recording *rec, struct interner *texts);
void steps_deinit(struct steps *steps);
/* A program's own command line, shortened or summed up. The caller frees it. */
char *steps_command_line(const struct steps *steps, const struct recording *rec, u32 program);

static inline u32 steps_of_account(const struct steps *steps, const struct recording *rec,
				   const struct account *account)
{
	return steps->of_program[steps->programs.of_account[account - rec->accounts.at]];
}

#endif
