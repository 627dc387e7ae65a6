/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that the running kernel describes: those of its PMUs, and its tracepoints. */
#ifndef WPLAT_CAPTURE_EVENT_SYSFS_H
#define WPLAT_CAPTURE_EVENT_SYSFS_H

#include "capture/event/event.h"

#define EVENT_PMU_FOLDER "/sys/bus/event_source/devices"
#define EVENT_SHARED_REMEDY "count it with: perf stat -a"

/* From "PMU/TERM,TERM=VALUE/". @folder holds the PMUs. */
struct error *event_from_terms(struct event *event, const char *folder, const char *text);
/* "PMU/NAME/" for the first PMU with such an event, or NULL. The caller frees it. */
char *event_find_alias(const char *folder, const char *name);
/* From "SYSTEM:NAME", if there is such a tracepoint and we may see it. */
bool event_from_tracepoint(struct event *event, const char *name);

#endif
