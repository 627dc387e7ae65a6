/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a sleep kept its thread from work that it had, or was a wait for more. */
#ifndef WPLAT_ANALYSIS_SERVICE_OBSTACLES_H
#define WPLAT_ANALYSIS_SERVICE_OBSTACLES_H

#include "analysis/service/bottleneck.h"

struct obstacle {
	enum bottleneck_kind kind; /* none for a wait for work; any disk counts as a slow one */
	u32 object;		   /* a name */
	enum wait_object_kind object_kind;
	bool is_from_stack; /* it is a lock that the wait's own object says nothing of */
};

struct obstacle obstacle_of(const struct call_sites *sites, const struct wait *wait);
/* For a lock that is known from the stack: its holder ended the last of the waiter's sleeps. */
struct wait wait_with_holder(const struct call_sites *sites, const struct wakeups *wakeups,
			     const struct wait *wait);
/* Whether it is one for a connection, or for any of many descriptors. */
bool wait_is_for_clients(const struct recording *rec, const struct wait *wait);
/* Whether it is one for an item of a queue, or for room in it. */
bool wait_is_on_queue(const struct recording *rec, const struct wait *wait);

/* NAME_UNKNOWN for string 0. */
static inline u32 name_or_unknown(struct names *names, u32 string)
{
	return string ? names_string(names, string) : NAME_UNKNOWN;
}

static inline u32 wait_object_label(struct names *names, const struct wait *wait)
{
	return name_or_unknown(names, names->rec->wait_objects.at[wait->object].name);
}

#endif
