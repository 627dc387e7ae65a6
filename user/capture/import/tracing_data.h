/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints' format files, which perf copies from tracefs into what it records. */
#ifndef WPLAT_CAPTURE_IMPORT_TRACING_DATA_H
#define WPLAT_CAPTURE_IMPORT_TRACING_DATA_H

#include "util/cursor.h"

/* Both take a tracepoint's id, which is its event's config. They return NULL for an unknown one. */
/* The text of its format file. The caller frees it. */
char *tracing_data_format(struct cursor data, u64 id);
/* As in "sched:sched_switch". The caller frees it. */
char *tracing_data_name(struct cursor data, u64 id);

#endif
