/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that hold spans. Like samples, they are decoded when asked for, and not kept. */
#ifndef WPLAT_STORE_SPANS_H
#define WPLAT_STORE_SPANS_H

#include "store/recording.h"
#include "store/writer.h"

/* What one --span named. */
struct span_kind {
	u32 name;    /* a string */
	u64 over_ns; /* whole spans that are shorter were counted, and only a few of them kept */
	u64 cost_ns; /* what the probes add to a span's length, or 0 if that is unknown */
	u64 overhead_ns; /* all that they take from the thread, inside the span and around it */
};

/* Probes that take more than this part of a target's CPU time distort it. */
#define SPAN_DISTORTION 0.1

/* One kind's @count, with its share of the lost spans. @nr_seen is of every kind. */
static inline u64 spans_with_lost(u64 count, u64 nr_seen, const u64 losses[NR_LOSS_CAUSES])
{
	return count + scale(losses[LOSS_SPAN], count, nr_seen);
}

/* The part of @cpu_ns that the probes of @count spans took. */
static inline double span_overhead(const struct span_kind *kind, u64 count, u64 cpu_ns)
{
	return cpu_ns ? MIN((double)kind->overhead_ns * count / cpu_ns, 1) : 0;
}

#define SPAN_PARTIAL                                                                    \
	(WPLAT_SPAN_OPEN_AT_START | WPLAT_SPAN_OPEN_AT_STOP | WPLAT_SPAN_THREAD_ENDED | \
	 WPLAT_SPAN_ABANDONED)
/* A short one that was kept, with its detail, to stand for the rest. A span_count has it too. */
#define SPAN_EXAMPLE (1U << 15)

/* As in uapi.h. */
struct span {
	u64 began;
	u64 length_ns;
	u64 running_ns;
	u64 runnable_ns;
	u64 blocked_ns;
	u32 scope; /* when read, an index into the recording's */
	u32 pid;
	u32 tid;
	u16 kind;
	u16 flags; /* WPLAT_SPAN_* and SPAN_EXAMPLE */
};

/* Spans of one length, to within 1%, that ended between two checkpoints and were only counted. */
struct span_count {
	u64 from;
	u64 until;
	u64 count;
	u64 length_ns;	/* of each */
	u64 running_ns; /* of all, as are the next two */
	u64 runnable_ns;
	u64 blocked_ns;
	u32 scope;
	u32 kind;
};

/* Kinds are numbered from 0, in the order of these calls. */
void writer_span_kind(struct writer *writer, const struct span_kind *kind);
/* A cost can become known later, when a library is loaded. */
void writer_replace_span_kind(struct writer *writer, u32 number, const struct span_kind *kind);
void writer_span(struct writer *writer, const struct span *span);
/* Those of one scope, kind and interval take least room together, from the shortest up. */
void writer_span_count(struct writer *writer, const struct span_count *count);

size_t recording_nr_span_kinds(const struct recording *rec);
const struct span_kind *recording_span_kind(const struct recording *rec, u32 kind);
/* As span_overhead(), for the whole recording. */
double recording_span_overhead(const struct recording *rec, u32 kind);

/* Each thread's spans come in the order in which they ended. */
typedef void span_visitor(const struct span *span, void *context);
void recording_for_each_span(const struct recording *rec, span_visitor *visit, void *context);

typedef void span_count_visitor(const struct span_count *count, void *context);
void recording_for_each_span_count(const struct recording *rec, span_count_visitor *visit,
				   void *context);

#endif
