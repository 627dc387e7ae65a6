/* SPDX-License-Identifier: GPL-2.0-only */
/* What an event counts. */
#ifndef WPLAT_CAPTURE_EVENT_UNIT_H
#define WPLAT_CAPTURE_EVENT_UNIT_H

#include "store/events.h"

/* @type and @config are those of its perf_event_attr. Only @name can tell a PMU's own codes. */
enum event_unit event_unit_of(u32 type, u64 config, const char *name);

#endif
