/* SPDX-License-Identifier: GPL-2.0-only */
/* The spans that a filter takes by their scope, name, thread and time. --slowest is not applied. */
#ifndef WPLAT_ANALYSIS_QUERY_SPAN_SOURCE_H
#define WPLAT_ANALYSIS_QUERY_SPAN_SOURCE_H

#include "analysis/query/selection.h"
#include "store/spans.h"

struct placed_span {
	const struct span *span;
	const struct account *account; /* of its thread when it ended, or NULL */
	u32 place;
	bool began_inside; /* the stretch; otherwise it only reaches into that */
};

/* A span comes once for each selected scope that its thread was in. */
typedef void placed_span_visitor(const struct placed_span *placed, void *context);
/* Counts come last, cut to the stretch. They have no threads, so a filter by those leaves them out. */
typedef void placed_count_visitor(const struct span_count *count, u32 place, void *context);

/* @visit_count may be NULL. */
void span_source_for_each(struct selection *selection, placed_span_visitor *visit,
			  placed_count_visitor *visit_count, void *context);

/* Whether --in-span is absent, or names it. */
bool span_kind_is_selected(const struct selection *selection, u32 kind);
/* Whether the filter asks for spans that the recording cannot have. */
struct error *span_filter_check(const struct selection *selection);

static inline const char *span_kind_name(const struct recording *rec, u32 kind)
{
	return recording_string(rec, recording_span_kind(rec, kind)->name);
}

static inline u64 span_end(const struct span *span)
{
	return span->began + span->length_ns;
}

/* Whether its length is exact, and it does not stand for others. */
static inline bool span_is_plain(const struct span *span)
{
	return !(span->flags & (SPAN_PARTIAL | SPAN_EXAMPLE));
}

#endif
