// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/nameless.h"

#define LEAST_PERCENT 1

struct search {
	const struct recording *rec;
	struct map index_of; /* by path */
	nameless_vec *list;
};

static void add_symbol(struct search *search, const struct symbol *symbol, struct weight weight)
{
	const struct recording *rec = search->rec;
	const struct dso *dso = &rec->dsos.at[symbol->dso];

	if (!(dso->flags & DSO_UNREADABLE) &&
	    (symbol->name || !(dso->flags & (DSO_STRIPPED | DSO_GENERATED))))
		return;
	if (!map_get(&search->index_of, dso->path)) {
		*vec_push(search->list) = (struct nameless){ .dso = dso };
		map_set(&search->index_of, dso->path, search->list->count);
	}
	weight_add(&search->list->at[map_get(&search->index_of, dso->path) - 1].measure.weight,
		   weight);
}

static int worst_first(const void *left, const void *right)
{
	const struct nameless *a = left, *b = right;

	return weight_compare(b->measure.weight, a->measure.weight);
}

void nameless_find(const struct profile *profile, nameless_vec *list)
{
	const struct selection *selection = profile->selection;
	struct search search = { .rec = selection->rec, .list = list };
	struct scope all = {};
	size_t kept = 0;

	vec_for_each(index, &selection->scopes) {
		const struct scope *scope = &selection->rec->scopes.at[*index];

		all.elapsed_ns += scope->elapsed_ns;
		all.wall_ns += scope->wall_ns;
		all.cpu_ns += scope->cpu_ns;
	}
	for (size_t i = 0; profile->of_symbol && i < search.rec->symbols.count; i++)
		add_symbol(&search, &search.rec->symbols.at[i], profile->of_symbol[i]);
	vec_for_each(entry, list) {
		entry->measure = measure_in(selection->rec, &all, entry->measure.weight);
		if (entry->measure.share >= LEAST_PERCENT)
			list->at[kept++] = *entry;
	}
	list->count = kept;
	vec_sort(list, worst_first);
	map_deinit(&search.index_of);
}
