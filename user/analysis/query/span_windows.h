/* SPDX-License-Identifier: GPL-2.0-only */
/* The time that --in-span and --slowest keep: on each thread, the union of the chosen spans. */
#ifndef WPLAT_ANALYSIS_QUERY_SPAN_WINDOWS_H
#define WPLAT_ANALYSIS_QUERY_SPAN_WINDOWS_H

#include "analysis/query/span_groups.h"

/* A selection has one: see selection_spans(). */
struct span_windows *span_windows_create(struct selection *selection);
void span_windows_destroy(struct span_windows *windows);
/* Gives it a filter that differs from its own only in the spans. All else that it knows is kept. */
void selection_choose_spans(struct selection *selection, const struct filter *filter);

/* The chosen spans of a scope. Each is in the count, and time that several share is there once. */
struct span_times span_windows_times(const struct span_windows *windows, u32 place);
/*
 * Moves *@start to the next moment at which the account's thread is in a window, and returns the
 * end of that window. If there is none, both are ~0.
 */
u64 span_windows_next(const struct span_windows *windows, const struct sample_labels *labels,
		      u64 *start);
/*
 * The samples that were taken in the windows. A thread's share out the time that its spans ran
 * for, so they add up to that.
 */
void span_windows_for_each_sample(struct selection *selection, weighted_sample_visitor *visit,
				  void *context);

#endif
