/* SPDX-License-Identifier: GPL-2.0-only */
/* The few things about a scope that are most worth acting on. */
#ifndef WPLAT_ANALYSIS_FINDINGS_H
#define WPLAT_ANALYSIS_FINDINGS_H

#include "analysis/waits.h"

#define MAX_FINDINGS 3

enum finding_kind {
	FINDING_ALONE,	 /* a step ran with nothing beside it */
	FINDING_WAIT,	 /* the scope stood still */
	FINDING_SERIAL,	 /* it hardly ever used more than one CPU */
	FINDING_CROWDED, /* threads queued for CPUs */
};

struct finding {
	enum finding_kind kind;
	struct measure measure;
	u64 rank;
	u32 name;  /* the step, or the command that waited longest */
	u32 waker; /* a name, or WAIT_NO_NAME */
	enum cause cause;
	bool wholly;   /* that command did all the waiting; no second CPU was ever used */
	double queued; /* the average number of threads waiting for a CPU */
};

struct findings {
	struct finding at[MAX_FINDINGS]; /* the most time first */
	size_t count;
};

/* One for each selected scope, for the caller to free. It needs a recording with details. */
struct findings *findings_create(struct selection *selection);

#endif
