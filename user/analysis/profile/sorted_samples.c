// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/sorted_samples.h"

/* A part that a stretch has cut from its sample is dated from the stretch's edge. */
static void add_sample(const struct weighted_sample *sample, void *context)
{
	struct sorted_samples *sorted = context;
	const struct selection *selection = sorted->selection;
	const struct account *account = sample->labels.account;

	*vec_push(&sorted->entries) = (struct sorted_sample){
		.time = MIN(MAX(sample->time, selection->from), selection->to),
		.cost = metric_infos[sorted->metric].of_sample(sample),
		.account = account ? account - selection->rec->accounts.at : NO_ACCOUNT,
		.cpu = sample->labels.cpu,
		.stack = sample->stack,
		.stand_in = sample->stand_in,
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct sorted_sample *a = left, *b = right;

	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return COMPARE(a->account, b->account) ?: COMPARE(a->stack, b->stack);
}

void sorted_samples_init(struct sorted_samples *sorted, struct selection *selection,
			 enum metric metric)
{
	struct query query = { metric_sources(metric) & ~SOURCE_IDLE,
			       { { KEY_STACK }, 1 },
			       .metrics = METRIC_BIT(metric) | METRIC_BIT(METRIC_SAMPLES) };

	*sorted = (struct sorted_samples){ .selection = selection, .metric = metric };
	query_for_each(selection, &query, add_sample, NULL, sorted);
	vec_sort(&sorted->entries, compare_entries);
}

void sorted_samples_deinit(struct sorted_samples *sorted)
{
	vec_deinit(&sorted->entries);
}
