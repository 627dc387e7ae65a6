// SPDX-License-Identifier: GPL-2.0-only
#include "capture/retain/triggers.h"

struct error *triggers_init(struct triggers *triggers, const struct retention *retention,
			    const struct capture_options *options)
{
	const double *limits = retention->limits.pressure_percent;

	*triggers = (struct triggers){ .retention = retention, .options = options };
	for (int resource = 0; resource < NR_PRESSURE_RESOURCES; resource++)
		triggers->watches_pressure |= limits[resource] > 0;
	return pressure_init(&triggers->pressure, limits, &options->target);
}

void triggers_deinit(struct triggers *triggers)
{
	pressure_deinit(&triggers->pressure);
	free(triggers->pending.text);
}

static PRINTF_LIKE(5) void fire(struct triggers *triggers, enum copy_cause cause, u64 began,
				u64 time, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	if (triggers->pending.text)
		return;
	if (time < triggers->quiet_until) {
		triggers->nr_ignored++;
		return;
	}
	va_start(args, format);
	text = xformat_list(format, args);
	va_end(args);
	triggers->pending = (struct trigger){
		cause, began, time,
		triggers->nr_ignored ? xformat("%s; %llu more came too soon after the copy before",
					       text, triggers->nr_ignored) :
				       xformat("%s", text)
	};
	triggers->quiet_until = time + triggers->retention->save_every_ns;
	triggers->nr_ignored = 0;
}

static bool is_over(u64 ns, u64 limit)
{
	return limit && ns > limit;
}

static double in_ms(u64 ns)
{
	return ratio(ns, NS_PER_MS);
}

static void take_span(struct triggers *triggers, const struct wplat_record_span *span)
{
	u64 end = span->header.time, length = end - MIN(span->began, end);

	/* The length of one that was left by an exception is only an upper bound. */
	if (is_over(length, triggers->retention->limits.span_ns) &&
	    !(span->header.flags & (WPLAT_SPAN_ABANDONED | WPLAT_SPAN_OPEN_AT_START)) &&
	    span->span < triggers->options->spans.count)
		fire(triggers, COPY_SPAN, span->began, end, "the span %s took %.1f ms in thread %u",
		     triggers->options->spans.at[span->span], in_ms(length), span->tid);
}

static void take_wait(struct triggers *triggers, const struct wplat_record_wait *wait,
		      const char *comm)
{
	static const char *const phrases[NR_WAIT_LIMITS] = {
		"was off its CPU for", "waited for a CPU for", "waited for I/O for",
		"ran after its scope had been idle for"
	};
	const struct wplat_stamp *stamps = (const void *)(&wait->sample + 1);
	u64 lengths[NR_WAIT_LIMITS] = {};

	if (wait->ready)
		lengths[WAIT_LIMIT_RUNNABLE] = wait->resumed - wait->ready;
	lengths[WAIT_LIMIT_ANY] =
		wait->left ? wait->resumed - wait->left : lengths[WAIT_LIMIT_RUNNABLE];
	if (wait->left && wait->reason == WPLAT_REASON_DISK)
		lengths[WAIT_LIMIT_IO] = MAX(wait->ready, wait->left) - wait->left;
	for (u32 i = 0; i < wait->sample.nr_stamps; i++)
		lengths[WAIT_LIMIT_IDLE] = MAX(lengths[WAIT_LIMIT_IDLE], stamps[i].wall_ns);
	for (int kind = NR_WAIT_LIMITS; kind--;) {
		if (!is_over(lengths[kind], triggers->retention->limits.wait_ns[kind]))
			continue;
		fire(triggers, COPY_WAIT, wait->resumed - lengths[kind], wait->resumed,
		     "thread %u (%s) %s %.1f ms", wait->sample.tid, *comm ? comm : "unknown",
		     phrases[kind], in_ms(lengths[kind]));
		return;
	}
}

/* A scope that hangs never ends its wait, so it counts at the checkpoint that finds it over. */
static void take_open_gap(struct triggers *triggers, const struct wplat_record_scope *scope,
			  const char *name)
{
	const u64 *limits = triggers->retention->limits.wait_ns;
	u64 limit = limits[WAIT_LIMIT_IDLE] ?: limits[WAIT_LIMIT_ANY];
	u64 time = scope->header.time, began = time - scope->open_gap_ns;

	/* Nothing has ever run in such a scope, so nothing in it waits. */
	if (began <= scope->began)
		return;
	if (is_over(scope->open_gap_ns, limit) && began + limit >= triggers->previous_checkpoint)
		fire(triggers, COPY_WAIT, began, time, "nothing had run in %s for %.1f ms", name,
		     in_ms(scope->open_gap_ns));
}

static void take_pressure(struct triggers *triggers, const struct wplat_record_scope *scope,
			  const char *name)
{
	const char *cgroup = triggers->pressure.cgroup ?: name;
	struct stall stall;

	if (pressure_read(&triggers->pressure, scope->scope, name, &stall))
		fire(triggers, COPY_PRESSURE, stall.since, clock_now(),
		     "the %s pressure of %s%s was %.1f%%", pressure_resource_name(stall.resource),
		     strcmp(cgroup, "/") != 0 ? "the cgroup " : "",
		     strcmp(cgroup, "/") != 0 ? cgroup : "the machine", stall.percent);
}

void triggers_take(struct triggers *triggers, const struct wplat_record *record, const char *name)
{
	if (record->type == WPLAT_RECORD_SPAN) {
		take_span(triggers, (const void *)record);
	} else if (record->type == WPLAT_RECORD_WAIT) {
		take_wait(triggers, (const void *)record, name);
	} else if (record->type == WPLAT_RECORD_SCOPE) {
		take_open_gap(triggers, (const void *)record, name);
		if (triggers->watches_pressure)
			take_pressure(triggers, (const void *)record, name);
	}
}

void triggers_end_checkpoint(struct triggers *triggers, u64 time)
{
	triggers->previous_checkpoint = time;
	pressure_sweep(&triggers->pressure);
}

void triggers_clear(struct triggers *triggers)
{
	free(triggers->pending.text);
	triggers->pending = (struct trigger){};
}
