/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a timeline's bars waited for which, and how long each was on the critical path. */
#ifndef WPLAT_ANALYSIS_TIMELINE_STEP_LINKS_H
#define WPLAT_ANALYSIS_TIMELINE_STEP_LINKS_H

#include "analysis/build/predictor.h"
#include "analysis/timeline/timeline.h"
#include "analysis/waits/path.h"

struct step_link {
	u32 bar;
	u32 on;			   /* the bar that it waited for */
	enum dependency_kind kind; /* AFTER_NOTHING if it only follows that one on the path */
	bool is_last_of_many;	   /* it waited for others too, that ended before that one */
	u32 file;		   /* a string, or 0 */
	u64 time;		   /* when the wait ended; the first time, if there were several */
};

struct step_links {
	VEC(struct step_link) all; /* each pair once, with its best reason */
	u64_vec path_ns;	   /* by bar */
};

/* @predictor may be NULL, and @parts empty. */
void step_links_init(struct step_links *links, const struct timelines *timelines, u32 place,
		     const struct predictor *predictor, const path_part_vec *parts);
void step_links_deinit(struct step_links *links);
/* That of its kind of dependency, or "path" or "last". */
const char *step_link_name(const struct step_link *link);

#endif
