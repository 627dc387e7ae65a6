/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the sampled functions that a name stands for. */
#ifndef WPLAT_ANALYSIS_ANNOTATE_FUNCTIONS_H
#define WPLAT_ANALYSIS_ANNOTATE_FUNCTIONS_H

#include "analysis/query/measure.h"
#include "analysis/query/table.h"

/* One function of one build of a binary, in one scope. */
struct sampled_function {
	u32 place; /* of its scope */
	u32 symbol;
	u32 name;
	struct measure measure; /* of its own code, with what is inlined into it */
	u64 last_address;	/* the highest that was sampled */
	bool hosts;		/* it is not what was named, which is inlined into it */
};

typedef VEC(struct sampled_function) sampled_function_vec;

/* The table that these work on: time by whole stack. */
void sampled_functions_query(struct table *stacks, struct selection *selection);
/* The hottest first. Without a @name, it finds all that have a file. */
struct error *sampled_functions_find(struct selection *selection, const struct table *stacks,
				     const char *name, sampled_function_vec *functions);
/* Whether a row is in the function's own code. If so, *@address says where. */
bool sampled_function_holds(const struct sampled_function *function, const struct table *stacks,
			    u32 row, u64 *address);

static inline const struct dso *sampled_function_dso(const struct sampled_function *function,
						     const struct recording *rec)
{
	return &rec->dsos.at[rec->symbols.at[function->symbol].dso];
}

#endif
