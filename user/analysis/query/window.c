// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "analysis/query/window.h"

#define DAY_S 86400
#define MAX_DATE_S (1ULL << 33)

static bool is_dated(struct moment moment)
{
	return moment.kind == MOMENT_DATE || moment.kind == MOMENT_TIME_OF_DAY;
}

u64 window_date_of_start(const struct recording *rec)
{
	u64 zero = strtoull(recording_info(rec, "clock-zero"), NULL, 10);
	u64 date = strtoull(recording_info(rec, "date"), NULL, 10);

	if (zero && (zero + rec->began) / NS_PER_S < MAX_DATE_S)
		return zero + rec->began;
	return date < MAX_DATE_S ? date * NS_PER_S : 0;
}

/* That time of day, so many days after the one that holds @date. */
static u64 date_on_day(struct moment moment, u64 date, int days)
{
	time_t seconds = (time_t)(date / NS_PER_S) + moment.zone_s;
	int of_day = (int)(moment.ns / NS_PER_S);
	struct tm fields;

	(moment.has_zone ? gmtime_r : localtime_r)(&seconds, &fields);
	fields.tm_mday += days;
	fields.tm_hour = of_day / 3600;
	fields.tm_min = of_day / 60 % 60;
	fields.tm_sec = of_day % 60;
	fields.tm_isdst = -1;
	seconds = moment.has_zone ? timegm(&fields) - moment.zone_s : mktime(&fields);
	return (u64)MAX(seconds, 0) * NS_PER_S + moment.ns % NS_PER_S;
}

/* These are from the recording's start, and below 0 if they come before it. */
static s64 offset_of(struct moment moment, const struct recording *rec, int day)
{
	u64 start = window_date_of_start(rec);

	if (!is_dated(moment))
		return (s64)(moment.ns +
			     (u64)(moment.fraction * (double)(rec->ended - rec->began)));
	return (s64)((moment.kind == MOMENT_DATE ? moment.ns : date_on_day(moment, start, day)) -
		     start);
}

/* A time of day is its first in the recording, or else the one that is nearest to that. */
static s64 start_of(struct moment from, const struct recording *rec)
{
	s64 today = offset_of(from, rec, 0), length = (s64)(rec->ended - rec->began);
	s64 before = today < 0 ? today : offset_of(from, rec, -1);
	s64 after = today < 0 ? offset_of(from, rec, 1) : today;

	return after - length < -before ? after : before;
}

/* An end that is a time of day is the first such after the start. */
static s64 end_after(struct moment to, const struct recording *rec, s64 first)
{
	u64 date = window_date_of_start(rec) + first, end;

	if (to.kind == MOMENT_LATER)
		return first + offset_of(to, rec, 0);
	if (to.kind != MOMENT_TIME_OF_DAY)
		return offset_of(to, rec, 0);
	end = date_on_day(to, date, 0);
	/* A stretch of half a day and more was more likely typed the wrong way round. */
	if (end <= date && date - end > DAY_S / 2 * NS_PER_S)
		end = date_on_day(to, date, 1);
	return first + (s64)(end - date);
}

static struct error *outside(const struct window *window, const struct recording *rec)
{
	struct error *error = error_create("--time names no part of the recording");
	u64 length = rec->ended - rec->began;
	char ends[2][sizeof("2026-01-01T00:00:00+0000") + 8];

	if (!is_dated(window->from) && !is_dated(window->to))
		return error_remedy(
			error,
			"it runs from 0 to %.3f seconds, and the start must come before the end",
			(double)length / NS_PER_S);
	for (int i = 0; i < 2; i++) {
		time_t seconds = (time_t)((window_date_of_start(rec) + i * length) / NS_PER_S);

		strftime(ends[i], sizeof(ends[i]), "%FT%T%z",
			 localtime_r(&seconds, &(struct tm){}));
	}
	return error_remedy(error, "it runs from %s to %s, and the start must come before the end",
			    ends[0], ends[1]);
}

struct error *window_resolve(const struct window *window, const struct recording *rec, u64 *from,
			     u64 *to)
{
	s64 length = (s64)(rec->ended - rec->began), first, last;
	bool dated = is_dated(window->from) || is_dated(window->to);

	*from = 0;
	*to = ~0ULL;
	if (!window->given)
		return NULL;
	if (dated && !window_date_of_start(rec))
		return error_remedy(error_create("this recording does not say when it was made"),
				    "give --time in seconds from its start, as in 2,5");
	first = start_of(window->from, rec);
	last = end_after(window->to, rec, first);
	/* As in perf, times can also be those of the clock, which script prints. */
	if (!dated && first >= length) {
		first -= (s64)rec->began;
		last = window->to.fraction >= 1 ? length : last - (s64)rec->began;
	}
	if (MIN(last, length) <= MAX(first, 0))
		return outside(window, rec);
	/* A sample can hang over either end of the recording. */
	*from = first > 0 ? rec->began + first : 0;
	*to = last < length && window->to.fraction < 1 ? rec->began + last : ~0ULL;
	return NULL;
}
