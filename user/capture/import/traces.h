/* SPDX-License-Identifier: GPL-2.0-only */
/* Hardware traces, which perf must decode into samples first. */
#ifndef WPLAT_CAPTURE_IMPORT_TRACES_H
#define WPLAT_CAPTURE_IMPORT_TRACES_H

#include "capture/import/contents.h"

/* As in "an Intel PT trace". */
const char *trace_title(const struct contents *contents);
/* What to type to make the trace readable. The caller frees it. */
char *trace_remedy(const struct perf_file *file, const struct contents *contents);
/* Whether it is an event that fills a trace, and takes no samples. */
bool trace_is_event(const struct perf_file_event *event);

#endif
