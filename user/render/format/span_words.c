// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "render/format/bottleneck_advice.h"
#include "render/format/span_words.h"

const struct span_mark span_marks[NR_SPAN_MARKS] = {
	{ "open_at_start", "began before the recording" },
	{ "open_at_stop", "had not ended at the stop" },
	{ "thread_ended", "ended with a thread's exit or exec" },
	{ "abandoned", "never returned, as after an exception or longjmp" },
	{ "tail_call", "ended at a tail call, and so without the callee's time" },
	{ "nested", "lay inside another of this name" },
	{ "crossed", "ended on another thread, whose times are the ones shown" },
};

static const char *const kind_names[NR_SPAN_CAUSE_KINDS] = {
	"running", "runnable", "blocked", "function", "neighbour",
	"cpu-max", "lock",     "disk",	  "wait",
};

static void put_wait_title(FILE *out, const struct names *names, const struct span_cause *cause)
{
	bool is_lock = cause->kind == SPAN_CAUSE_LOCK;

	fputs(cause->kind == SPAN_CAUSE_DISK ? "the disk" :
	      cause->object != NAME_UNKNOWN  ? (is_lock ? "" : "waiting for ") :
					       "asleep",
	      out);
	bottleneck_put_named(out, names, cause->kind == SPAN_CAUSE_DISK ? ", for " : "",
			     cause->object, cause->has_other_objects ? " and others" : "");
	if (!is_lock || cause->culprit == NAME_UNKNOWN)
		bottleneck_put_named(out, names, " in ",
				     cause->site.function != NAME_UNKNOWN ? cause->site.function :
									    cause->syscall,
				     "");
	bottleneck_put_named(out, names, ", behind ", cause->through, "");
	bottleneck_put_named(
		out, names, is_lock || cause->through != NAME_UNKNOWN ? ", held by '" : ", until '",
		cause->culprit, is_lock || cause->through != NAME_UNKNOWN ? "'" : "' woke it");
	bottleneck_put_named(out, names, " in ", cause->holder_function, "");
}

static void put_title(FILE *out, const struct names *names, const struct span_cause *cause)
{
	static const char *const fixed[NR_SPAN_CAUSE_KINDS] = {
		[SPAN_CAUSE_RUNNING] = "running, where no function stands out",
		[SPAN_CAUSE_RUNNABLE] = "no CPU",
		[SPAN_CAUSE_BLOCKED] = "asleep, where no wait stands out",
		[SPAN_CAUSE_CPU_MAX] = "no CPU, under cpu.max",
	};

	if (fixed[cause->kind])
		fputs(fixed[cause->kind], out);
	else if (cause->kind == SPAN_CAUSE_FUNCTION)
		fprintf(out, "running %s", names_text(names, cause->site.function));
	else if (cause->kind == SPAN_CAUSE_NEIGHBOUR)
		fprintf(out, "no CPU, behind %s", names_text(names, cause->culprit));
	else
		put_wait_title(out, names, cause);
	if (span_cause_state(cause->kind) == SPAN_CAUSE_RUNNABLE)
		bottleneck_put_named(out, names, ", while running ", cause->site.function, "");
}

static void put_wait_details(FILE *out, const struct names *names, const struct span_cause *cause)
{
	bool is_lock = cause->kind == SPAN_CAUSE_LOCK;

	fputs("They waited", out);
	bottleneck_put_named(out, names, " in ", cause->site.function, "");
	if (!is_lock)
		bottleneck_put_named(out, names, " (", cause->syscall, ")");
	fputc('.', out);
	if (cause->culprit == NAME_UNKNOWN) {
		fputs(is_lock ? " The holder was not seen." : "", out);
		return;
	}
	if (cause->occupation.state != ACTIVITY_UNKNOWN) {
		bottleneck_put_named(out, names, " Meanwhile '", cause->culprit, "' ");
		bottleneck_put_occupation(out, names, &cause->occupation);
		fputc('.', out);
	}
	if (is_lock && cause->object_kind != OBJECT_GIL && cause->object_kind != OBJECT_FUTEX)
		fprintf(out, " %s", bottleneck_lock_remedies[cause->occupation.state]);
}

static void put_details(FILE *out, const struct names *names, const struct span_cause *cause)
{
	if (cause->kind == SPAN_CAUSE_FUNCTION) {
		fprintf(out, "%s samples", style_count(cause->nr_samples).text);
		bottleneck_put_named(out, names, ", called from ", cause->site.caller, "");
		bottleneck_put_named(out, names, ", and mostly in ", cause->callee, "");
		fputc('.', out);
	} else if (cause->kind >= SPAN_CAUSE_LOCK) {
		put_wait_details(out, names, cause);
	}
}

static char *text_of(void (*put)(FILE *, const struct names *, const struct span_cause *),
		     const struct names *names, const struct span_cause *cause)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	put(out, names, cause);
	if (fclose(out))
		abort();
	return text;
}

char *span_cause_title(const struct names *names, const struct span_cause *cause)
{
	return text_of(put_title, names, cause);
}

char *span_cause_details(const struct names *names, const struct span_cause *cause)
{
	return text_of(put_details, names, cause);
}

void span_cause_add_json(json_object *object, const struct names *names,
			 const struct span_cause *cause)
{
	auto_free char *title = span_cause_title(names, cause);

	json_add_text(object, "kind", kind_names[cause->kind]);
	json_add_text(object, "state", kind_names[span_cause_state(cause->kind)]);
	json_add_text(object, "text", title);
	json_add_signed(object, "added_ns", span_cause_added(cause));
	json_add_number(object, "slow_ns", cause->slow_ns);
	json_add_number(object, "typical_ns", cause->typical_ns);
	bottleneck_add_name(object, "function", names, cause->site.function);
	bottleneck_add_name(object, "caller", names, cause->site.caller);
	bottleneck_add_name(object, "callee", names, cause->callee);
	bottleneck_add_name(object, "syscall", names, cause->syscall);
	bottleneck_add_name(object, "object", names, cause->object);
	if (cause->object != NAME_UNKNOWN)
		json_add_text(object, "object_kind", object_kind_names[cause->object_kind]);
	bottleneck_add_name(object, cause->kind == SPAN_CAUSE_NEIGHBOUR ? "behind" : "holder",
			    names, cause->culprit);
	bottleneck_add_name(object, "holder_function", names, cause->holder_function);
	bottleneck_add_name(object, "through", names, cause->through);
	if (cause->occupation.state != ACTIVITY_UNKNOWN)
		bottleneck_add_occupation(json_add_object(object, "activity"), names,
					  &cause->occupation);
}

struct figure span_length_text(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	if (!ns)
		return style_time(0);
	return style_figure("%.*f %s", unit ? (value < 99.95) + (value < 9.995) : 0, value,
			    units[unit]);
}

struct figure span_time_of_day(const struct recording *rec, u64 time)
{
	u64 date = recording_date_at(rec, time);
	time_t seconds = (time_t)(date / NS_PER_S);
	struct tm fields;

	if (!date || !localtime_r(&seconds, &fields))
		return (struct figure){};
	return style_figure("%02d:%02d:%02d.%06llu", fields.tm_hour, fields.tm_min, fields.tm_sec,
			    date % NS_PER_S / 1000);
}

static void add_three_times(json_object *object, u64 running_ns, u64 runnable_ns, u64 blocked_ns)
{
	json_add_number(object, "running_ns", running_ns);
	json_add_number(object, "runnable_ns", runnable_ns);
	json_add_number(object, "blocked_ns", blocked_ns);
}

void span_times_add_json(json_object *object, struct span_times times)
{
	json_add_number(object, "count", times.count);
	json_add_number(object, "total_ns", times.length_ns);
	add_three_times(object, times.running_ns, times.runnable_ns, times.blocked_ns);
}

void span_summary_add_json(json_object *object, const struct span_summary *summary)
{
	span_times_add_json(object, summary->group->whole);
	json_add_fraction(object, "per_second", summary->per_second);
	for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
		json_add_number(object, span_percentiles[i].field, summary->percentiles[i]);
}

void span_add_json(json_object *object, const struct span *span)
{
	json_object *marks;

	json_add_number(object, "length_ns", span->length_ns);
	add_three_times(object, span->running_ns, span->runnable_ns, span->blocked_ns);
	marks = span->flags ? json_add_array(object, "marks") : NULL;
	for (int mark = 0; mark < NR_SPAN_MARKS; mark++)
		if (span->flags & 1U << mark)
			json_append_text(marks, span_marks[mark].field);
	if (span->flags & SPAN_EXAMPLE)
		json_append_text(marks, "example");
}
