// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/carried_scopes.h"

/* An engine may meet a scope late, and date it from the start. Until then it was idle. */
static void begin_no_earlier(struct wplat_record_scope *record, u64 *idle, u64 cut)
{
	u64 early = MIN(MAX(cut, record->began) - record->began, *idle);

	*idle -= early;
	record->began += early;
}

/*
 * The module reads each scope at an instant of its own, and the nanoseconds by which those differ
 * would be most of an idle machine's recording. So those that end in a gap that is all of
 * their idle time share one instant, and the rest of the gap goes into the next checkpoint.
 */
static u64 withhold(struct wplat_record_scope *record, u64 *idle, u64 common_time)
{
	u64 late = MAX(record->header.time, common_time) - common_time;

	if (late > *idle || record->open_gap_ns < *idle)
		return 0;
	*idle -= late;
	record->open_gap_ns -= late;
	record->header.time -= late;
	return late;
}

const struct wplat_record_scope *carried_scopes_take(struct carried_scopes *scopes,
						     const struct wplat_record_scope *record,
						     u64 cut)
{
	struct wplat_record_scope *copy;
	u64 *idle;

	if (!record->nr_levels)
		return record;
	scopes->record.count = 0;
	bytes_append(&scopes->record, record, record->header.size);
	copy = (struct wplat_record_scope *)scopes->record.at;
	idle = (u64 *)(copy + 1);
	scopes->common_time = scopes->common_time ?: record->header.time;
	if (record->header.flags & WPLAT_TOTALS_FIRST)
		begin_no_earlier(copy, idle, cut);
	*idle += map_get(&scopes->withheld, record->scope);
	map_set(&scopes->withholding, record->scope, withhold(copy, idle, scopes->common_time));
	return copy;
}

void carried_scopes_end_checkpoint(struct carried_scopes *scopes)
{
	map_deinit(&scopes->withheld);
	scopes->withheld = scopes->withholding;
	scopes->withholding = (struct map){};
	scopes->common_time = 0;
}

void carried_scopes_deinit(struct carried_scopes *scopes)
{
	map_deinit(&scopes->withheld);
	map_deinit(&scopes->withholding);
	vec_deinit(&scopes->record);
}
