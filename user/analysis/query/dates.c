// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/dates.h"

static size_t last_part(const struct recording *rec)
{
	return rec->breaks.count - 2;
}

static u64 end_date(const struct recording *rec, size_t part)
{
	return break_date_before(&rec->breaks.at[part + 1]);
}

struct dated_time dates_at(const struct recording *rec, u64 time)
{
	size_t passed = vec_count_leading(at, &rec->breaks, at->time <= time);

	return (struct dated_time){ recording_date_at(rec, time), time,
				    MIN(passed - !!passed, last_part(rec)) };
}

static u64 time_in_part(const struct recording *rec, size_t part, u64 date)
{
	const struct time_break *at = &rec->breaks.at[part];

	return (part ? MAX(date, break_date_after(at)) : date) - at->clock_zero;
}

struct dated_time dates_find(const struct recording *rec, u64 date)
{
	size_t nearest = last_part(rec);
	u64 least = ~0ULL;

	for (size_t part = last_part(rec) + 1; least && part--;) {
		u64 start = break_date_after(&rec->breaks.at[part]);

		if (date < end_date(rec, part) && start - MIN(date, start) < least) {
			least = start - MIN(date, start);
			nearest = part;
		}
	}
	return (struct dated_time){ date, time_in_part(rec, nearest, date), nearest };
}

u64 dates_find_after(const struct recording *rec, struct dated_time start, u64 date)
{
	size_t part = start.part;

	while (part < last_part(rec) && end_date(rec, part) < date)
		part++;
	return time_in_part(rec, part, date);
}

/* A clock that was set back takes no time, and one that jumps ahead takes what it skips. */
u64 dates_advance(const struct recording *rec, struct dated_time start, u64 ns)
{
	u64 time = start.time, skipped = time + rec->breaks.at[start.part].clock_zero - start.date;

	for (size_t part = start.part;; part++) {
		const struct time_break *next = &rec->breaks.at[part + 1];

		ns -= MIN(skipped, ns);
		if (part == last_part(rec) || ns <= next->time - time)
			return time + ns;
		ns -= next->time - time;
		time = next->time;
		skipped = break_date_after(next) - MIN(end_date(rec, part), break_date_after(next));
		skipped = MAX(skipped, next->missing_ns);
	}
}
