/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of a cut share. Private to this folder. */
#ifndef WPLAT_CUT_CUTTER_H
#define WPLAT_CUT_CUTTER_H

#include "analysis/query/selection.h"
#include "join/copier.h"

/* A scope's number in the cut is its place, and an account's is its index + 1. */
struct cutter {
	struct selection *selection;
	const struct recording *rec;
	struct writer *writer;
	struct copier copier;
	bool *accounts; /* by index: whether it has been written */
};

/* Whether the scope at that place has any time in the stretch. */
bool cutter_has_place(const struct cutter *cutter, u32 place);
bool cutter_takes_account(const struct cutter *cutter, const struct account *account);
/* Writes its label, if that has not been done, and returns its number. */
u64 cutter_keep_account(struct cutter *cutter, const struct account *account);

static inline bool cutter_has_time(const struct cutter *cutter, u64 time)
{
	return time >= cutter->selection->from && time <= cutter->selection->to;
}

/* The scopes' ledgers, the accounts' times and the samples. */
void cut_times_write(struct cutter *cutter);
/* The waits, with their sums and shares; and the spans. */
void cut_waits_write(struct cutter *cutter);
void cut_spans_write(struct cutter *cutter);
/* The processes of the accounts that have been written, and the files that they used. */
void cut_tasks_write(struct cutter *cutter);

#endif
