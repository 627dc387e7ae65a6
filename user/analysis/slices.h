/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares out each account's exact time among its samples. */
#ifndef WPLAT_ANALYSIS_SLICES_H
#define WPLAT_ANALYSIS_SLICES_H

#include "store/recording.h"

enum slice_kind {
	SLICE_SAMPLED,
	SLICE_UNSAMPLED, /* all of an account that has no sample */
	SLICE_LOST,	 /* what an account's dropped samples stood for */
	SLICE_WHOLE,	 /* all of an account, whatever its samples say */
	SLICE_BLOCKED,	 /* a time asleep, which is no part of the account's total */
};

/* A piece of time with all that is known about it. An account's slices add up to its total. */
struct slice {
	enum slice_kind kind;
	const struct account *account;
	struct weight weight;
	u64 time;
	u32 stack;
	u32 parallelism; /* without a sample: the average, rounded */
	u32 cpu;
	u32 quantum;	/* which stretch of time it lies in, once it has been cut to one */
	bool continues; /* it was cut from the piece before, which counts as the sample */
};

typedef void slice_visitor(const struct slice *slice, void *context);
void slices_for_each(const struct recording *rec, slice_visitor *visit, void *context);
/* One for each account. It reads no samples. */
void slices_for_each_whole(const struct recording *rec, slice_visitor *visit, void *context);
/* Each has its length as its wall time. */
void slices_for_each_blocked(const struct recording *rec, slice_visitor *visit, void *context);
/* The part of its wall time in which nothing else was running. */
u64 slice_alone_ns(const struct slice *slice);
/* When it is taken to have happened: up to its sample, or else from its account's opening. */
void slice_span(const struct slice *slice, u64 *start, u64 *end);
/* The part between two times. Parts that meet add up exactly. Returns whether there is any. */
bool slice_cut(const struct slice *slice, u64 from, u64 to, struct slice *part);
/*
 * Cuts it into stretches of @width, which ->quantum numbers from @origin. What lies before @from
 * or after @to joins the stretch at that end.
 */
void slice_for_each_part(const struct slice *slice, u64 origin, u64 width, u64 from, u64 to,
			 slice_visitor *visit, void *context);

static inline u64 slice_nr_samples(const struct slice *slice)
{
	if (slice->kind == SLICE_WHOLE)
		return slice->account->nr_samples;
	return slice->kind == SLICE_SAMPLED && !slice->continues;
}

#endif
