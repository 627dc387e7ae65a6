/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the spans that an engine reports, and their kinds. With --span-over it chooses among them. */
#ifndef WPLAT_CAPTURE_RECORDER_SPANS_H
#define WPLAT_CAPTURE_RECORDER_SPANS_H

#include "capture/base/batch.h"
#include "capture/base/options.h"
#include "capture/recorder/details.h"
#include "capture/recorder/short_spans.h"

struct span_progress {
	struct span_kind kind; /* without its name */
	u64 count;	       /* of those whose two ends were seen */
	u64 nr_long;	       /* of those, with --span-over */
};

/* Set the first three, and leave the rest zero. */
struct spans {
	const struct capture_options *options;
	struct details *details;	/* which has the writer */
	struct span_progress *progress; /* by kind */
	bool has_kinds;			/* this file has */
	/* With --span-over, for the present interval. */
	u64 from;
	span_vec kept;
	struct short_spans shorts[WPLAT_MAX_SPANS];
};

void spans_take(struct spans *spans, const struct wplat_record_span *record);
void spans_take_cost(struct spans *spans, const struct record_span_cost *record);
/* Whether spans_settle() must not wait for the next checkpoint. */
bool spans_are_full(const struct spans *spans);
/* Ends the interval. The waits up to @now must have reached the details. */
void spans_settle(struct spans *spans, u64 now);
/* Right after that, before the file ends. */
void spans_end_file(struct spans *spans);
void spans_deinit(struct spans *spans);

#endif
