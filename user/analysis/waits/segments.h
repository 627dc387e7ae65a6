/* SPDX-License-Identifier: GPL-2.0-only */
/* A critical path, shortened to a line for each step that matters. */
#ifndef WPLAT_ANALYSIS_WAITS_SEGMENTS_H
#define WPLAT_ANALYSIS_WAITS_SEGMENTS_H

#include "analysis/query/order.h"
#include "analysis/waits/path.h"

#define DEFAULT_SEGMENT_LIMIT 0.5 /* percent */

struct segment {
	u32 step;		       /* a name */
	const struct account *account; /* of its first part, or NULL */
	u64 start;
	u64 end; /* where steps took turns, that of a stretch as long as all its turns */
	u64 ns[NR_PATH_STATES];
	u64 blocked_ns[NR_CAUSES];
	struct measure measure;
	struct path_reason after;
	const struct path_part *longest_block; /* or NULL */
	/* A vote among its blocked parts: those like this one are at least so long in all. */
	const struct path_part *usual_block;
	u64 usual_ns;
};

struct segments {
	VEC(struct segment) shown; /* in time order */
	struct segment rest;	   /* all the others, each under the limit */
	struct segment whole;
};

void segments_init(struct segments *segments, const struct paths *paths, u32 place,
		   double percent_limit);
/* A part like a good share of its blocked time, in system call and object too; or NULL. */
const struct path_part *segment_usual_block(const struct segment *segment);
/* That of the most blocked time. */
enum cause segment_main_cause(const struct segment *segment);
void segments_sort(struct segments *segments, struct order order);
void segments_deinit(struct segments *segments);

#endif
