// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "analysis/query/dates.h"
#include "analysis/query/window.h"

#define DAY_S 86400

static bool is_dated(struct moment moment)
{
	return moment.kind == MOMENT_DATE || moment.kind == MOMENT_TIME_OF_DAY;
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
	u64 start = recording_start_date(rec);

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
static u64 date_of_end(struct moment to, u64 start)
{
	u64 end = to.kind == MOMENT_DATE ? to.ns : date_on_day(to, start, 0);

	/* A stretch of half a day and more was more likely typed the wrong way round. */
	if (to.kind == MOMENT_TIME_OF_DAY && end <= start && start - end > DAY_S / 2 * NS_PER_S)
		end = date_on_day(to, start, 1);
	return end;
}

static s64 end_after(struct moment to, const struct recording *rec, s64 first)
{
	u64 start = recording_start_date(rec);

	if (to.kind == MOMENT_LATER)
		return first + offset_of(to, rec, 0);
	return is_dated(to) ? (s64)(date_of_end(to, start + first) - start) : offset_of(to, rec, 0);
}

/*
 * A folder can hold several days, and the latest is the likeliest to be meant. If no day has that
 * time, it is the one that comes soonest before anything that was recorded.
 */
static u64 latest_day_with(struct moment moment, const struct recording *rec)
{
	u64 nearest = 0, least = ~0ULL;

	for (size_t i = rec->breaks.count - 1; i--;) {
		u64 start = break_date_after(&rec->breaks.at[i]);
		u64 end = break_date_before(&rec->breaks.at[i + 1]);
		u64 date = date_on_day(moment, end, 0);

		date = date < end ? date : date_on_day(moment, end, -1);
		if (date >= start)
			return date;
		if (start - date < least) {
			least = start - date;
			nearest = date;
		}
	}
	return nearest;
}

/* For a recording with breaks, whose clock and the wall clock differ from place to place. */
static void resolve_dates(const struct window *window, const struct recording *rec, s64 *first,
			  s64 *last)
{
	struct moment from = window->from, to = window->to;
	struct dated_time start;

	if (is_dated(from))
		start = dates_find(rec,
				   from.kind == MOMENT_DATE ? from.ns : latest_day_with(from, rec));
	else
		start = dates_at(rec, rec->began + offset_of(from, rec, 0));
	*first = (s64)(start.time - rec->began);
	if (is_dated(to))
		*last = (s64)(dates_find_after(rec, start, date_of_end(to, start.date)) -
			      rec->began);
	else if (to.kind == MOMENT_LATER)
		*last = (s64)(dates_advance(rec, start, offset_of(to, rec, 0)) - rec->began);
	else
		*last = offset_of(to, rec, 0);
}

struct date_text {
	char text[sizeof("2026-01-01T00:00:00+0000") + 8];
};

static struct date_text format_date(u64 date)
{
	time_t seconds = (time_t)(date / NS_PER_S);
	struct date_text figure = {};

	strftime(figure.text, sizeof(figure.text), "%FT%T%z",
		 localtime_r(&seconds, &(struct tm){}));
	return figure;
}

static struct error *outside(const struct window *window, const struct recording *rec, s64 first,
			     s64 last)
{
	struct error *error = error_create("--time names no part of the recording");

	if (!is_dated(window->from) && !is_dated(window->to))
		return error_remedy(
			error,
			"it runs from 0 to %.3f seconds, and the start must come before the end",
			(double)(rec->ended - rec->began) / NS_PER_S);
	vec_for_each(at, &rec->breaks)
		if (at->cause >= BREAK_CLOCK && first == last && at->time == rec->began + first)
			return error_remedy(error, "nothing was recorded from %s to %s: %s",
					    format_date(break_date_before(at)).text,
					    format_date(break_date_after(at)).text,
					    break_infos[at->cause].what);
	return error_remedy(error, "it runs from %s to %s, and the start must come before the end",
			    format_date(recording_date_at(rec, rec->began)).text,
			    format_date(recording_date_at(rec, rec->ended)).text);
}

struct error *window_resolve(const struct window *window, const struct recording *rec, u64 *from,
			     u64 *to)
{
	s64 length = (s64)(rec->ended - rec->began), first, last;
	bool dated = is_dated(window->from) || is_dated(window->to);

	*from = rec->cut_from;
	*to = rec->cut_to;
	if (!window->given)
		return NULL;
	if (dated && !recording_start_date(rec))
		return error_remedy(error_create("this recording does not say when it was made"),
				    "give --time in seconds from its start, as in 2,5");
	if (dated && rec->breaks.count > 1) {
		resolve_dates(window, rec, &first, &last);
	} else {
		first = start_of(window->from, rec);
		last = end_after(window->to, rec, first);
	}
	/* As in perf, times can also be those of the clock, which script prints. */
	if (!dated && first >= length) {
		first -= (s64)rec->began;
		last = window->to.fraction >= 1 ? length : last - (s64)rec->began;
	}
	if (MIN(last, length) <= MAX(first, 0))
		return outside(window, rec, first, last);
	/* A sample can hang over either end of the recording. */
	if (first > 0)
		*from = rec->began + first;
	if (last < length && window->to.fraction < 1)
		*to = rec->began + last;
	return NULL;
}
