// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "render/format/break_words.h"
#include "render/format/style.h"

static s64 step_of(const struct time_break *at)
{
	return (s64)(break_date_after(at) - break_date_before(at));
}

static bool has_dates(const struct time_break *at)
{
	return at->clock_zero && at[-1].clock_zero;
}

static bool is_step(const struct time_break *at)
{
	return at->cause == BREAK_CLOCK && has_dates(at);
}

bool break_is_notable(const struct time_break *at)
{
	return break_is_gap(at) ||
	       (is_step(at) && (step_of(at) >= (s64)NS_PER_S || step_of(at) <= -(s64)NS_PER_S));
}

static struct figure style_date(u64 date)
{
	time_t seconds = (time_t)(date / NS_PER_S);
	struct figure figure = {};
	struct tm fields;

	if (localtime_r(&seconds, &fields))
		strftime(figure.text, sizeof(figure.text), "%F %T", &fields);
	return figure;
}

char *break_sentence(const struct time_break *at)
{
	const char *what = break_infos[at->cause].what;
	auto_free char *dates =
		has_dates(at) ? xformat(" from %s to %s", style_date(break_date_before(at)).text,
					style_date(break_date_after(at)).text) :
				xformat("%s", "");

	if (!break_is_gap(at))
		return xformat("the time of day jumps%s: %s", dates, what);
	return xformat("there is a gap of %s%s: %s",
		       at->missing_ns ? style_time(at->missing_ns).text : "unknown length", dates,
		       what);
}

void breaks_put_gaps(FILE *out, const struct recording *rec, u64 from, u64 to)
{
	size_t count;
	u64 missing_ns = recording_missing_ns(rec, from, to, &count);

	if (!count)
		return;
	if (count == 1)
		fputs(" (and a gap", out);
	else
		fprintf(out, " (and %s gaps", style_count(count).text);
	if (missing_ns)
		fprintf(out, " of %s%s", style_time(missing_ns).text, count > 1 ? " in all" : "");
	fputs(", not recorded)", out);
}

static json_object *append_break(json_object *array, const struct time_break *at, u64 origin)
{
	json_object *object = json_append_object(array);

	json_add_number(object, "at_ns", at->time - origin);
	if (has_dates(at)) {
		json_add_number(object, "date_before_ns", break_date_before(at));
		json_add_number(object, "date_after_ns", break_date_after(at));
	}
	return object;
}

void breaks_add_json(json_object *object, const struct recording *rec, u64 origin, u64 from, u64 to)
{
	json_object *gaps, *steps;

	if (!rec->breaks.count)
		return;
	gaps = json_add_array(object, "recording_gaps");
	steps = json_add_array(object, "clock_steps");
	vec_for_each(at, &rec->breaks) {
		json_object *gap;

		if (at->time < from || at->time > to)
			continue;
		if (is_step(at))
			append_break(steps, at, origin);
		if (!break_is_gap(at))
			continue;
		gap = append_break(gaps, at, origin);
		json_add_number(gap, "missing_ns", at->missing_ns);
		json_add_text(gap, "cause", break_infos[at->cause].name);
	}
}
