/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that one point needs in one file. */
#ifndef WPLAT_CAPTURE_PROBES_SITES_H
#define WPLAT_CAPTURE_PROBES_SITES_H

#include "capture/probes/code_file.h"
#include "capture/probes/names.h"
#include "capture/probes/points.h"

/* All zeros is an empty one. */
struct sites {
	VEC(struct wplat_probe) probes;
	VEC(struct error *) caveats;
	char *name; /* of the function, in full */
};

/* These add no probe if the file lacks the point, and fail if it has it but that is of no use. */
/* @patience_ns is for finding calls that were inlined. */
struct error *sites_of_function(struct sites *sites, struct code_file *file,
				const struct point *point, u64 patience_ns);
struct error *sites_of_usdt(struct sites *sites, struct code_file *file, const struct point *point,
			    struct candidates *candidates);
/* Sets the flag and the register for the point's id, if it has one. */
struct error *probe_set_argument(struct wplat_probe *probe, const struct point *point);
void sites_deinit(struct sites *sites);

#endif
