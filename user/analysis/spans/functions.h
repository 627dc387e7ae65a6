/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the functions that tell slow spans from typical ones, from the samples in each. */
#ifndef WPLAT_ANALYSIS_SPANS_FUNCTIONS_H
#define WPLAT_ANALYSIS_SPANS_FUNCTIONS_H

#include "analysis/spans/cause.h"

/* Samples, with their CPU weights added up. */
struct sample_sum {
	u64 count;
	u64 weight;
};

struct sample_sums {
	struct sample_sum slow;
	struct sample_sum typical;
};

struct sampled_stack {
	u32 stack;
	struct sample_sums sums;
	u32 cause; /* the answer: an index into the causes */
};

typedef VEC(struct sampled_stack) sampled_stack_vec;

/*
 * Adds to @causes, and gives each stack one of them: SPAN_CAUSE_RUNNING if no function stands out.
 * That cause must have the running time of the slow ones, and of as many typical ones.
 */
void span_functions_find(const struct call_sites *sites, const char *span_name,
			 sampled_stack_vec *stacks, span_cause_vec *causes);

#endif
