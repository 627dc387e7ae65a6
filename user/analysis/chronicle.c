// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chronicle.h"

static void add_slice(const struct slice *slice, void *context)
{
	struct chronicle *chronicle = context;

	*vec_push(&chronicle->entries) = (struct chronicle_entry){
		.time = slice->time,
		.ns = metric_of(chronicle->metric, slice->weight),
		.account = slice->account - chronicle->names->rec->accounts.at,
		.cpu = slice->cpu,
		.stack = slice->stack,
		.stand_in = names_no_stack(slice),
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct chronicle_entry *a = left, *b = right;

	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return COMPARE(a->account, b->account) ?: COMPARE(a->stack, b->stack);
}

void chronicle_init(struct chronicle *chronicle, struct selection *selection, enum metric metric)
{
	*chronicle = (struct chronicle){ .names = &selection->names, .metric = metric };
	selection_for_each_slice(selection, add_slice, chronicle);
	vec_sort(&chronicle->entries, compare_entries);
}

void chronicle_deinit(struct chronicle *chronicle)
{
	vec_deinit(&chronicle->entries);
}
