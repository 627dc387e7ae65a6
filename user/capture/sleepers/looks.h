/* SPDX-License-Identifier: GPL-2.0-only */
/* One look at a target's threads, which makes records of those that are asleep. */
#ifndef WPLAT_CAPTURE_SLEEPERS_LOOKS_H
#define WPLAT_CAPTURE_SLEEPERS_LOOKS_H

#include "capture/sleepers/members.h"

/* What is carried from one look to the next. Set ->options, and leave the rest zero. */
struct looks {
	const struct capture_options *options;
	struct map threads; /* by tid: how the previous look found it */
	u64 began;	    /* when that look did, or 0 */
};

typedef void record_sink(byte_vec *records, void *context);

/* Hands over records in time order, a few at a time. @sink empties the batch that it is given. */
void looks_take(struct looks *looks, const member_vec *members, bool final, record_sink *sink,
		void *context);
void looks_deinit(struct looks *looks);

#endif
