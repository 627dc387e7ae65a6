// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/span_changes.h"

#define ENOUGH_ABOVE 10

static struct span_change *change_named(span_change_vec *changes, const char *name)
{
	vec_for_each(change, changes)
		if (!strcmp(change->name, name))
			return change;
	*vec_push(changes) = (struct span_change){ .name = name };
	return &changes->at[changes->count - 1];
}

static void subtract(struct span_change *change)
{
	const struct span_summary *before = change->sides[BEFORE], *after = change->sides[AFTER];

	for (int i = 0; before && after && i < NR_SPAN_PERCENTILES; i++) {
		change->ns[i] = (s64)(after->percentiles[i] - before->percentiles[i]);
		change->percent[i] =
			before->percentiles[i] ?
				100 * (double)change->ns[i] / (double)before->percentiles[i] :
				0;
		change->is_thin[i] =
			scale(MIN(before->group->whole.count, after->group->whole.count),
			      1000 - span_percentiles[i].permille, 1000) < ENOUGH_ABOVE;
	}
}

void span_changes_find(const struct span_report reports[NR_SIDES], const u32 places[NR_SIDES],
		       span_change_vec *changes)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct span_report *report = &reports[side];
		size_t end = span_report_first_of(report, places[side] + 1);

		for (size_t at = span_report_first_of(report, places[side]); at < end; at++) {
			const struct span_summary *summary = &report->summaries.at[at];
			const char *name =
				span_kind_name(report->selection->rec, summary->group->kind);

			if (summary->group->whole.count)
				change_named(changes, name)->sides[side] = summary;
		}
	}
	vec_for_each(change, changes)
		subtract(change);
}
