/* SPDX-License-Identifier: GPL-2.0-only */
/* Many lengths of time, from which exact percentiles are taken without sorting. */
#ifndef WPLAT_ANALYSIS_MODEL_LENGTHS_H
#define WPLAT_ANALYSIS_MODEL_LENGTHS_H

#include "util/map.h"

/* All zeros is an empty one. */
struct lengths {
	u64_vec singles;
	struct map repeated; /* from a length to how many have it */
	u64 count;
	u64 longest;
};

void lengths_add(struct lengths *lengths, u64 ns, u64 count);
void lengths_deinit(struct lengths *lengths);

/* The shortest has rank 1. There must be that many. */
u64 lengths_at_rank(const struct lengths *lengths, u64 rank);
/* The least that so many in a thousand do not exceed, or 0 if there are none. */
u64 lengths_permille(const struct lengths *lengths, u64 permille);
u64 lengths_count_above(const struct lengths *lengths, u64 ns);

typedef void length_visitor(u64 ns, u64 count, void *context);

static inline void lengths_for_each(const struct lengths *lengths, length_visitor *visit,
				    void *context)
{
	vec_for_each(ns, &lengths->singles)
		visit(*ns, 1, context);
	map_for_each(slot, &lengths->repeated)
		visit(slot->key, slot->value, context);
}

/* Takes the longest few as they go by in any order, and of equal ones the first to come. */
struct length_cut {
	u64 ns;	  /* all that are longer are taken */
	u64 ties; /* and so many more of just that length */
};

struct length_cut lengths_cut(const struct lengths *lengths, u64 count);

static inline bool length_cut_takes(struct length_cut *cut, u64 ns)
{
	if (ns != cut->ns || !cut->ties)
		return ns > cut->ns;
	cut->ties--;
	return true;
}

#endif
