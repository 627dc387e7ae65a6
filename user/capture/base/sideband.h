/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows address spaces, from perf's side-band records and from /proc. */
#ifndef WPLAT_CAPTURE_BASE_SIDEBAND_H
#define WPLAT_CAPTURE_BASE_SIDEBAND_H

#include <linux/perf_event.h>

#include "capture/base/batch.h"
#include "capture/base/scope_filter.h"
#include "util/cursor.h"

struct sideband {
	struct file_table *files;
	struct scope_filter filter;
	struct map unscanned; /* processes whose maps could not be read in time, by pid */
	/* For a perf.data file, which may list build ids apart. */
	const char *(*build_id_of)(const char *path, void *context);
	/* If set, it is told of the code that each record maps. */
	void (*on_mapping)(const struct mapping_notice *notice, void *context);
	void *context;
	struct map leaving; /* processes whose first thread has exited */
};

/* @body is the record after its header. Records of other kinds are ignored. */
void sideband_translate(struct sideband *sideband, const struct perf_event_header *header,
			struct cursor body, u64 time, byte_vec *batch);
/* Reads a line of /proc/PID/maps. Returns false unless it maps code. */
bool sideband_parse_line(const char *text, struct mapping_notice *notice);
/* Reads what one process has mapped now, or with @only 0 all of them. */
void sideband_scan(struct sideband *sideband, u32 only, byte_vec *batch);
/* Lets go of processes that have ended. The rings must be drained between calls. */
void sideband_sweep(struct sideband *sideband, byte_vec *batch);
void sideband_deinit(struct sideband *sideband);

#endif
