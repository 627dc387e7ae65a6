/* SPDX-License-Identifier: GPL-2.0-only */
/* A holdup is a time in which a thread had work and could not do it, with labels that say why. */
#ifndef WPLAT_ANALYSIS_SERVICE_HOLDUPS_H
#define WPLAT_ANALYSIS_SERVICE_HOLDUPS_H

#include "analysis/service/bottleneck.h"

/* Names, unless it says otherwise. */
enum holdup_label {
	HOLDUP_WAITER,
	HOLDUP_STEP,
	HOLDUP_SYSCALL,
	HOLDUP_OBJECT,
	HOLDUP_OBJECT_KIND, /* an enum wait_object_kind */
	HOLDUP_CULPRIT,
	HOLDUP_LOCK, /* that the waiter itself slept on, if that is not the cause */
	/* Those of a struct occupation. */
	HOLDUP_STATE,
	HOLDUP_BLOCKED_IN,
	HOLDUP_BLOCKED_ON,
	HOLDUP_FUNCTION,
	HOLDUP_CALLER,
	NR_HOLDUP_LABELS
};

struct holdup {
	u64 start;
	u64 end;
	u32 place;
	u32 group; /* tells one lock, or one deadlock, from another */
	u8 kind;   /* none for a delay that no outsider caused */
	bool begins_wait;
	bool is_on_cpu;
	u32 labels[NR_HOLDUP_LABELS];
};

typedef VEC(struct holdup) holdup_vec;

/* Some holdups that lie side by side. */
struct holdup_span {
	struct holdup *at;
	size_t count;
};

/* Sets the labels of an occupation. @wait is the one that the thread was blocked in, or NULL. */
void holdup_describe(struct holdup *holdup, const struct call_sites *sites,
		     enum activity_state state, u32 stack, const struct wait *wait);

u64 holdups_length(struct holdup_span span);
/* The value of @label that has the most time. */
u32 holdups_commonest(struct holdup_span span, enum holdup_label label);
/* Moves those that have @value to the front, and returns them. The two below reorder them too. */
struct holdup_span holdups_split(struct holdup_span span, enum holdup_label label, u32 value);
/* Cuts @span down to those with the commonest value, which it returns. */
u32 holdups_narrow(struct holdup_span *span, enum holdup_label label);
struct occupation holdups_occupation(struct holdup_span span);

#endif
