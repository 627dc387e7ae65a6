/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the spans that an engine reports, and their kinds. */
#ifndef WPLAT_CAPTURE_RECORDER_SPANS_H
#define WPLAT_CAPTURE_RECORDER_SPANS_H

#include "capture/base/options.h"
#include "store/spans.h"

/* Set the first two, and leave the rest zero. */
struct spans {
	struct writer *writer;
	const struct capture_options *options;
	bool has_kinds; /* this file has */
};

void spans_take(struct spans *spans, const struct wplat_record_span *record);
void spans_checkpoint(struct spans *spans);
/* Right after a checkpoint. */
void spans_rotate(struct spans *spans, struct writer *writer);

#endif
