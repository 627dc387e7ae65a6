/* SPDX-License-Identifier: GPL-2.0-only */
/* What the samples of a perf.data file are read as. */
#ifndef WPLAT_CAPTURE_IMPORT_HARDWARE_VIEW_H
#define WPLAT_CAPTURE_IMPORT_HARDWARE_VIEW_H

#include "util/error.h"

enum hardware_view {
	VIEW_OF_SAMPLES,
	VIEW_OF_BRANCHES,
	VIEW_OF_MEMORY,
	VIEW_OF_CACHE_LINES, /* as the one before, but with all events' accesses under one */
};

/* Says that the file @name has nothing for this view, and how to record one that has. */
struct error *hardware_view_refuse(enum hardware_view view, const char *name);

#endif
