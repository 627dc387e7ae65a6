// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/runs.h"

void run_list_add(struct run_list *list, u32 row, const struct steps *steps,
		  const struct step *step)
{
	u64 key = (u64)row << 32 | (step - steps->all.at);

	if (map_get(&list->seen, key))
		return;
	map_set(&list->seen, key, 1);
	*vec_push(&list->all) = (struct run){ row, step };
}

static int compare_runs(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	return COMPARE(a->row, b->row) ?: COMPARE(a->step->start, b->step->start);
}

void run_list_sort(struct run_list *list)
{
	vec_sort(&list->all, compare_runs);
}

const struct run *run_list_sum(const struct run_list *list, const struct run *first,
			       const struct scope *scope, struct runs *runs)
{
	const struct run *run = first;
	u64 covered = scope->began;

	*runs = (struct runs){ .status = STATUS_UNKNOWN,
			       .start_ns = MAX(first->step->start, scope->began) - scope->began };
	for (; run < list->all.at + list->all.count && run->row == first->row; run++) {
		runs->count++;
		runs->duration_ns +=
			overlap(run->step->start, run->step->end, covered, scope_end(scope));
		covered = MAX(covered, run->step->end);
		if (run->step->status != STATUS_UNKNOWN &&
		    (runs->status == STATUS_UNKNOWN || !runs->status))
			runs->status = run->step->status;
	}
	return run;
}

void run_list_deinit(struct run_list *list)
{
	map_deinit(&list->seen);
	vec_deinit(&list->all);
}
