// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/nameless.h"

#define LEAST_PERCENT 1

struct search {
	const struct recording *rec;
	enum metric metric;
	struct map index_of; /* by path */
	nameless_vec *list;
};

static void add_symbol(struct search *search, const struct symbol *symbol, u64 cost)
{
	const struct recording *rec = search->rec;
	const struct dso *dso = &rec->dsos.at[symbol->dso];
	/* In a JVM's map, this stands for all the methods that have not been compiled. */
	bool named = symbol->name && !(dso->flags & DSO_GENERATED &&
				       !strcmp(recording_string(rec, symbol->name), "Interpreter"));

	if (!(dso->flags & DSO_UNREADABLE) &&
	    (named || !(dso->flags & (DSO_STRIPPED | DSO_GENERATED))))
		return;
	if (!map_get(&search->index_of, dso->path)) {
		*vec_push(search->list) = (struct nameless){ .dso = dso };
		map_set(&search->index_of, dso->path, search->list->count);
	}
	search->list->at[map_get(&search->index_of, dso->path) - 1]
		.measure.cost.of[search->metric] += cost;
}

static int worst_first(const void *left, const void *right)
{
	const struct nameless *a = left, *b = right;

	return costs_compare(&b->measure.cost, &a->measure.cost);
}

void nameless_find(const struct profile *profile, nameless_vec *list)
{
	const struct selection *selection = profile->selection;
	struct search search = { .rec = selection->rec,
				 .metric = metric_default(selection->rec),
				 .list = list };
	struct stretch all = {};
	size_t kept = 0;

	vec_for_each(scope, &profile->scopes) {
		all.elapsed_ns += scope->stretch->elapsed_ns;
		weight_add(&all.busy, scope->stretch->busy);
	}
	for (size_t i = 0; profile->of_symbol && i < search.rec->symbols.count; i++)
		add_symbol(&search, &search.rec->symbols.at[i], profile->of_symbol[i]);
	vec_for_each(entry, list) {
		entry->measure = measure_in(selection->rec, &all, entry->measure.cost);
		if (entry->measure.share >= LEAST_PERCENT)
			list->at[kept++] = *entry;
	}
	list->count = kept;
	vec_sort(list, worst_first);
	map_deinit(&search.index_of);
}
