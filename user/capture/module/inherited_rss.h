/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel counts the memory that a process had before its exec towards its peak, and after a
 * vfork() that is the parent's. This keeps a large driver's peak from passing for a small step's.
 */
#ifndef WPLAT_CAPTURE_MODULE_INHERITED_RSS_H
#define WPLAT_CAPTURE_MODULE_INHERITED_RSS_H

#include <wplat/uapi.h>

#include "util/map.h"

/* All zeros is an empty table. */
struct inherited_rss {
	struct map kib; /* by pid */
	u32_vec exited; /* since the last sweep: each of a process's threads may report its end */
};

/* Takes every record of the rings, and makes an exit's peak unknown if it was inherited. */
void inherited_rss_take(struct inherited_rss *table, struct wplat_record *record);
void inherited_rss_sweep(struct inherited_rss *table);
void inherited_rss_deinit(struct inherited_rss *table);

#endif
