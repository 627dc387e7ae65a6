/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that mean the same on every machine: perf's own names, and raw codes. */
#ifndef WPLAT_CAPTURE_EVENT_NAMES_H
#define WPLAT_CAPTURE_EVENT_NAMES_H

#include "capture/event/event.h"

/* Sets the type and the config, if there is such an event. */
bool event_from_name(struct event *event, const char *name);
/* The other way round, or NULL. The caller frees it. */
char *event_generic_name(u32 type, u64 config);
/* The name that was probably meant, or NULL. */
const char *event_name_near(const char *typed);

#endif
