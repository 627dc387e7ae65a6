/* SPDX-License-Identifier: GPL-2.0-only */
/* Spans in a trace, with a track for each thread and name. */
#ifndef WPLAT_RENDER_EXPORT_TRACE_SPANS_H
#define WPLAT_RENDER_EXPORT_TRACE_SPANS_H

#include "analysis/spans/listing.h"
#include "render/export/trace_events.h"

/* Viewers slow down with many more. */
#define MAX_TRACED_SPANS 100000

/* Draws those of one scope, on the tracks from @track on. Returns the next free one. */
u32 trace_put_spans(struct tracer *tracer, const listed_span_vec *spans, u32 place, u32 track);
/* Says so on the timeline of the scope in hand. */
void trace_put_omission(struct tracer *tracer, u64 nr_drawn, u64 nr_left_out);

#endif
