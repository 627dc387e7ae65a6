/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a recorded wait in which its thread was asleep, and what it slept on. */
#ifndef WPLAT_ANALYSIS_MODEL_SLEEPS_H
#define WPLAT_ANALYSIS_MODEL_SLEEPS_H

#include "store/breaks.h"

static inline const struct account_label *wait_thread(const struct recording *rec,
						      const struct wait *wait)
{
	return &rec->accounts.at[wait->account].label;
}

/* Whether it is open at the end, and not just at a gap in the recording. */
static inline bool wait_outlasts(const struct recording *rec, const struct wait *wait)
{
	const struct scope *scope = &rec->scopes.at[wait_thread(rec, wait)->scope];

	return wait->flags & WAIT_UNFINISHED &&
	       recording_next_gap(rec, wait->resumed - 1) >= scope_end(scope);
}

/*
 * Finds the part within @scope of the @length before *@end. A file that is cut short has waits
 * ahead of its totals, which do not count; those that reach beyond a cut recording do.
 */
static inline bool scope_clip(const struct recording *rec, const struct scope *scope, u64 length,
			      u64 *start, u64 *end)
{
	*start = MAX(*end - MIN(length, *end), scope->began);
	if (recording_is_cut(rec))
		*end = MIN(*end, scope_end(scope));
	return *start < *end && *end <= scope_end(scope);
}

/* These two lie inside the thread's scope. They are equal if it is not known to have slept. */
static inline u64 sleep_end(const struct recording *rec, const struct wait *wait)
{
	const struct scope *scope = &rec->scopes.at[wait_thread(rec, wait)->scope];

	return MAX(MIN(wait->ready, scope_end(scope)), scope->began);
}

static inline u64 sleep_start(const struct recording *rec, const struct wait *wait)
{
	u64 began = rec->scopes.at[wait_thread(rec, wait)->scope].began, end = sleep_end(rec, wait);

	if (!wait->left && !(wait->flags & WAIT_BEGAN_BEFORE))
		return end;
	return MIN(MAX(wait->left, began), end);
}

static inline u64 sleep_length(const struct recording *rec, const struct wait *wait)
{
	return sleep_end(rec, wait) - sleep_start(rec, wait);
}

/* OBJECT_OTHER if it has no object. */
static inline enum wait_object_kind wait_kind(const struct recording *rec, const struct wait *wait)
{
	return rec->wait_objects.at[wait->object].kind;
}

/* "" for object 0. */
static inline const char *wait_object_name(const struct recording *rec, u32 object)
{
	return recording_string(rec, rec->wait_objects.at[object].name);
}

static inline bool object_is_lock(const struct recording *rec, u32 object)
{
	return rec->wait_objects.at[object].kind >= OBJECT_FUTEX;
}

static inline bool wait_is_for_lock(const struct recording *rec, const struct wait *wait)
{
	return object_is_lock(rec, wait->object);
}

/* The finished waits, and then the open ones, have the numbers below this. */
static inline size_t waits_count(const struct recording *rec)
{
	return rec->waits.count + rec->open_waits.count;
}

static inline const struct wait *wait_at(const struct recording *rec, size_t number)
{
	return number < rec->waits.count ? &rec->waits.at[number] :
					   &rec->open_waits.at[number - rec->waits.count];
}

static inline size_t wait_number(const struct recording *rec, const struct wait *wait)
{
	return wait->flags & WAIT_UNFINISHED ? rec->waits.count + (wait - rec->open_waits.at) :
					       (size_t)(wait - rec->waits.at);
}

#endif
