/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides a wait among those who caused it: its object's holders, or those who had its CPU. */
#ifndef WPLAT_ANALYSIS_QUERY_CULPRITS_H
#define WPLAT_ANALYSIS_QUERY_CULPRITS_H

#include "analysis/query/selection.h"

struct culprits {
	const struct holders *holders;	/* NULL unless a key asks for them */
	VEC(struct delay_share) shares; /* the same; by thread and time */
	weighted_sample_visitor *visit;
	void *context;
};

void culprits_init(struct culprits *culprits, struct selection *selection,
		   const struct key_list *keys, weighted_sample_visitor *visit, void *context);
void culprits_deinit(struct culprits *culprits);
/* A visitor, whose context is a struct culprits. It passes on parts that add up to the sample. */
void culprits_divide(const struct weighted_sample *sample, void *context);

#endif
