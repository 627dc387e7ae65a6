// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/runs.h"

/* A process that ran programs of several steps has its peak under the last. */
void run_facts_init(struct run_facts *facts, const struct steps *steps, const u64 *slack_ns)
{
	const struct program *all = steps->programs.all.at;
	auto_free bool *seen = xcalloc_array(steps->programs.all.count, sizeof(bool));

	*facts =
		(struct run_facts){ steps, xcalloc_array(steps->all.count, sizeof(u64)), slack_ns };
	for (size_t i = steps->programs.all.count; --i;) {
		u64 *peak = &facts->max_rss_bytes[steps->of_program[i]];

		if (!seen[all[i].process])
			*peak = MAX(*peak, all[all[i].process].max_rss_bytes);
		seen[all[i].process] = true;
	}
}

void run_facts_deinit(struct run_facts *facts)
{
	free(facts->max_rss_bytes);
}

static void add_facts(struct runs *runs, const struct run_facts *facts, const struct step *step)
{
	size_t index = step - facts->steps->all.at;
	u64 slack = facts->slack_ns ? facts->slack_ns[index] : SLACK_UNKNOWN;

	runs->max_rss_bytes = MAX(runs->max_rss_bytes, facts->max_rss_bytes[index]);
	if (slack == SLACK_UNKNOWN)
		return;
	runs->slack_ns = runs->has_slack ? MIN(runs->slack_ns, slack) : slack;
	runs->has_slack = true;
}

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
			       const struct scope *scope, const struct run_facts *facts,
			       struct runs *runs)
{
	const struct run *run = first;
	u64 covered = scope->began;

	*runs = (struct runs){ .status = STATUS_UNKNOWN,
			       .start_ns = MAX(first->step->start, scope->began) - scope->began };
	for (; run < list->all.at + list->all.count && run->row == first->row; run++) {
		runs->count++;
		add_facts(runs, facts, run->step);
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
