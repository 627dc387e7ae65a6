/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's time, shared out among its instructions and its source lines. */
#ifndef WPLAT_ANALYSIS_ANNOTATE_ANNOTATION_H
#define WPLAT_ANALYSIS_ANNOTATE_ANNOTATION_H

#include "analysis/annotate/functions.h"
#include "symbols/listing.h"

struct portion {
	struct costs cost;
	double wall_percent; /* of the function's, as is the next */
	double cpu_percent;  /* or of its events */
	bool hot;
	bool shown; /* it is hot, or near something that is */
};

struct annotated_line {
	u32 file; /* as in an instruction */
	u32 line;
	struct portion portion;
};

struct annotation {
	const struct selection *selection;
	const struct sampled_function *function;
	const struct listing *listing;
	struct portion *instructions;	      /* one for each of the listing's */
	VEC(struct annotated_line) lines;     /* in the order of the source */
	const struct annotated_line *hottest; /* or NULL */
	struct portion other_instructions;    /* those that are not shown */
	struct portion other_lines;	      /* the same, and code that has no line */
};

/* What has @percent_limit of the wall or CPU time is hot. With @full, the rest is shown too. */
void annotation_init(struct annotation *annotation, struct selection *selection,
		     const struct table *stacks, const struct sampled_function *function,
		     const struct listing *listing, double percent_limit, bool full);
void annotation_deinit(struct annotation *annotation);

#endif
