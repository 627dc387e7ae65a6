/* SPDX-License-Identifier: GPL-2.0-only */
/* What has been found of one point so far, and what to tell the user of it. */
#ifndef WPLAT_CAPTURE_PROBES_SEARCH_H
#define WPLAT_CAPTURE_PROBES_SEARCH_H

#include "capture/probes/sites.h"

struct point_search {
	const struct point *point;
	size_t nr_files;   /* that have its probes */
	bool in_program;   /* one of them is a program, so libraries are passed over */
	bool saw_file;	   /* the one that it names */
	struct stat named; /* what that name led to before the start, if anything */
	bool saw_stripped;
	bool refused;
	u32 nr_messages;
	char *inlined_into;
	struct candidates candidates;
};

/* Whether the point is to be looked for in @file. */
bool point_search_wants(const struct point_search *search, const struct code_file *file);
/* Adds the point's probes in @file, if it has any there. It is @hurried while the rings fill. */
struct error *point_search_file(struct point_search *search, struct code_file *file, bool hurried,
				struct sites *sites);
/* Takes over the engine's @refusal of a kernel function, and adds candidates if there is no such name. */
struct error *point_search_explain_kernel(struct point_search *search, struct error *refusal);
/* Why it has no place, with what to type instead. */
struct error *point_search_explain(const struct point_search *search);
void point_search_deinit(struct point_search *search);

#endif
