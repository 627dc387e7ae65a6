/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the sampled functions that a name stands for. */
#ifndef WPLAT_ANALYSIS_ROUTINES_H
#define WPLAT_ANALYSIS_ROUTINES_H

#include "analysis/measure.h"
#include "analysis/selection.h"

/* One function of one build of a binary, in one scope. */
struct routine {
	u32 scope;
	u32 symbol;
	u32 name;
	struct measure measure; /* of its own code, with what is inlined into it */
	u64 nr_samples;
	u64 last_address; /* the highest that was sampled */
	bool hosts;	  /* it is not what was named, which is inlined into it */
};

typedef VEC(struct routine) routine_vec;

/* The hottest first. Without a @name, it finds all that have a file. */
struct error *routines_find(struct selection *selection, const char *name, routine_vec *routines);
/* Whether @slice is in the routine's own code. If so, *@address says where. */
bool routine_holds(const struct routine *routine, const struct recording *rec,
		   const struct slice *slice, u64 *address);

static inline const struct dso *routine_dso(const struct routine *routine,
					    const struct recording *rec)
{
	return &rec->dsos.at[rec->symbols.at[routine->symbol].dso];
}

#endif
