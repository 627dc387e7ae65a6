/* SPDX-License-Identifier: GPL-2.0-only */
/* Watches an engine's records for a span, a wait or a pressure that is over its limit. */
#ifndef WPLAT_CAPTURE_RETAIN_TRIGGERS_H
#define WPLAT_CAPTURE_RETAIN_TRIGGERS_H

#include "capture/retain/copies.h"
#include "capture/retain/pressure.h"

/* What has asked for a copy. */
struct trigger {
	enum copy_cause cause;
	u64 began;
	u64 time;
	char *text; /* a sentence, which may hold a profiled program's text; NULL if none has */
};

struct triggers {
	const struct retention *retention;
	const struct capture_options *options;
	bool watches_pressure;
	struct pressure pressure;
	u64 previous_checkpoint;
	u64 quiet_until;
	u64 nr_ignored; /* since the last that counted */
	struct trigger pending;
};

/* Follow it with triggers_deinit(), whether or not it succeeds. */
struct error *triggers_init(struct triggers *triggers, const struct retention *retention,
			    const struct capture_options *options);
void triggers_deinit(struct triggers *triggers);
/* Takes what a segmenter observes. It may set ->pending. */
void triggers_take(struct triggers *triggers, const struct wplat_record *record, const char *name);
void triggers_end_checkpoint(struct triggers *triggers, u64 time);
/* The pending one has had its copy. */
void triggers_clear(struct triggers *triggers);

#endif
