// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "capture/event/sampled.h"
#include "cmd/message.h"
#include "cmd/sampled_events.h"

#define LEAST_CLOCK_PERIOD (NS_PER_S / WPLAT_MAX_FREQ)

static bool has_other_than_clocks(const event_vec *events)
{
	vec_for_each(event, events)
		if (!event_is_clock(event) && !event_is_member(event))
			return true;
	return false;
}

/* A period that suits faults, such as 1, is not meant for a clock beside them. */
static void set_rate(struct event *event, const struct capture_options *options,
		     struct cmdline *line, bool rate_given)
{
	bool is_clock = event_is_clock(event);

	if (event_is_member(event)) {
		event->frequency = event->period = 0;
		return;
	}
	if (!event->period && !event->frequency) {
		event->period = options->period;
		if (!rate_given && event->type == PERF_TYPE_TRACEPOINT)
			event->period = 1;
		if (is_clock && event->period < LEAST_CLOCK_PERIOD &&
		    has_other_than_clocks(&options->counted))
			event->period = 0;
		event->frequency = event->period ? 0 : options->frequency;
	}
	if (is_clock && event->period && event->period < LEAST_CLOCK_PERIOD)
		cmdline_refuse(line, "a clock's period is in nanoseconds, and at least %llu",
			       LEAST_CLOCK_PERIOD);
}

static struct event copy_of(const struct event *event)
{
	struct event copy = *event;

	copy.name = xformat("%s", event->name);
	return copy;
}

/* Trouble with the first is the engine's to report. The others can still be counted. */
static void keep_possible(const event_vec *wanted, event_vec *sampled)
{
	bool has_leader = true;

	vec_for_each(event, wanted) {
		struct event copy = copy_of(event);
		struct error *error =
			event->grouped && !has_leader ?
				error_create("%s is not sampled, since its group's leader is not",
					     event->name) :
				event_try_sampling(&copy);

		if (event == wanted->at) {
			error_destroy(error);
			error = NULL;
		}
		has_leader = event->grouped ? has_leader : !error;
		if (error) {
			message_warn(error);
			free(copy.name);
		} else {
			*vec_push(sampled) = copy;
		}
	}
}

/* The module's samples have no period, so there a lone event can only share out time. */
static bool is_plain(const struct capture_options *options, const event_vec *events)
{
	return events->count == 1 && (event_unit(events->at) != UNIT_EVENTS ||
				      (options->engine && !strcmp(options->engine, "module")));
}

void sampled_events_settle(struct capture_options *options, struct cmdline *line, bool rate_given)
{
	event_vec *events = &options->counted;

	if (!events->count)
		cmdline_check(events_parse(events, "cpu-clock"));
	if (events->count > MAX_SAMPLED_EVENTS)
		cmdline_refuse(line, "at most %d events can be sampled at once",
			       MAX_SAMPLED_EVENTS);
	vec_for_each(event, events)
		set_rate(event, options, line, rate_given);
	if (!is_plain(options, events))
		keep_possible(events, &options->sampled);
	if (is_plain(options, &options->sampled))
		events_deinit(&options->sampled);
	options->event = copy_of(events->at);
	if (event_is_clock(&options->event))
		*options->event.config = PERF_COUNT_SW_CPU_CLOCK;
	options->frequency = options->event.frequency;
	options->period = options->event.period;
	/* A count that is left out cannot be made up for. */
	if (options->sampled.count)
		options->thin_above = 0;
	if (events->count == 1)
		events_deinit(events);
}
