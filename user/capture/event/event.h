/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that can be counted and sampled, as perf's -e spells them. */
#ifndef WPLAT_CAPTURE_EVENT_EVENT_H
#define WPLAT_CAPTURE_EVENT_EVENT_H

#include "util/error.h"

struct event {
	char *name; /* as typed, with its group's modifiers */
	u32 type;
	u64 config[3];
	bool exclude_user;
	bool exclude_kernel;
	u8 precise;
	bool grouped;	     /* with the one before */
	bool leader_sampled; /* its group has :S */
	bool kernel_refused; /* so ->exclude_kernel was not asked for */
	u32 frequency;	     /* at most one of these two is set */
	u64 period;
};

typedef VEC(struct event) event_vec;

/* Adds the events of a list such as "faults/period=9/,{cycles,r01c2}:Su,cpu/event=0x3c/kpp". */
struct error *events_parse(event_vec *events, const char *text);
void events_deinit(event_vec *events);

/* Whether it counts nanoseconds. */
bool event_is_clock(const struct event *event);
/* Whether it happens only in the kernel, so that a count of user mode would always be 0. */
bool event_needs_kernel(const struct event *event);
/* Whether any code at all makes it count. */
bool event_always_ticks(const struct event *event);

#endif
