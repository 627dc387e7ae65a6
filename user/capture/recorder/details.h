/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way to the file for samples, waits and delay shares. With --span-over they are held back
 * until it is known whether a span that is kept needs them.
 */
#ifndef WPLAT_CAPTURE_RECORDER_DETAILS_H
#define WPLAT_CAPTURE_RECORDER_DETAILS_H

#include "store/spans.h"

/* Set the first two, and leave the rest zero. */
struct details {
	struct writer *writer;
	u64 over_ns; /* 0 to write everything at once */
	struct map threads;
	size_t nr_held;
	unsigned short random[3];
};

/* Each thread's come in time order. */
void details_add_sample(struct details *details, u32 tid, const struct sample *sample);
void details_add_wait(struct details *details, u32 tid, const struct wait *wait);
void details_add_delay_share(struct details *details, const struct delay_share *share);

/* The thread has spans, and may be in a long one from now on. */
void details_note_span(struct details *details, u32 tid, u64 ended);
/* Keeps what the thread did in the span, and what those who kept it waiting did meanwhile. */
void details_keep(struct details *details, const struct span *span);

bool details_are_full(const struct details *details);
/* Writes or drops what is too old for a span to ask for, and enough to make room. */
void details_release(struct details *details, u64 now);
void details_release_all(struct details *details);
void details_deinit(struct details *details);

#endif
