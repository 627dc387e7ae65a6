/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that can be sampled, by perf's names. */
#ifndef WPLAT_CAPTURE_EVENT_H
#define WPLAT_CAPTURE_EVENT_H

#include "util/error.h"

struct sampled_event {
	const char *name;
	u32 type;
	u64 config;
	bool exclude_user;
	bool exclude_kernel;
};

/* NAME, NAME:u or NAME:k. @text must outlive the event. */
struct error *sampled_event_parse(struct sampled_event *event, const char *text);
bool sampled_event_is_clock(const struct sampled_event *event);

#endif
