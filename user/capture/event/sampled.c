// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/event/perf_ring.h"
#include "capture/event/sampled.h"
#include "capture/event/unit.h"

enum event_unit event_unit(const struct event *event)
{
	return event_unit_of(event->type, *event->config, event->name);
}

bool event_is_member(const struct event *event)
{
	return event->leader_sampled && event->grouped;
}

static bool opens(const struct event *event)
{
	struct perf_event_attr attr;
	auto_close int fd = -1;

	perf_attr_init(&attr, 0, 0);
	perf_attr_set_sampling(&attr, event);
	attr.disabled = 1;
	fd = perf_event_open_on(&attr, 0, -1, 0);
	return fd >= 0;
}

static bool narrow(struct event *event)
{
	struct event narrowed = *event;

	narrowed.exclude_kernel = narrowed.kernel_refused = true;
	if (event->exclude_kernel || event->exclude_user || event_needs_kernel(event) ||
	    !opens(&narrowed))
		return false;
	/* A clock's time in the kernel is still accounted for. */
	if (!event_is_clock(event)) {
		narrowed.name = xformat("%s%s", event->name,
					event->name[strlen(event->name) - 1] == '/' ? "u" : ":u");
		free(event->name);
	}
	*event = narrowed;
	return true;
}

struct error *event_try_sampling(struct event *event)
{
	if (opens(event) || (errno == EACCES && narrow(event)))
		return NULL;
	if (errno == EACCES || errno == EPERM)
		return error_remedy(
			error_create("%s is not sampled: that needs rights", event->name),
			"run wplat with sudo");
	return error_remedy(
		error_create("%s is not sampled: this kernel or CPU cannot do that", event->name),
		"for the events that it can sample, see: wplat doctor");
}

void events_declare(const event_vec *events, struct writer *writer)
{
	vec_for_each(event, events)
		writer_event(writer, &(struct event_spec){ event->name, event_unit(event),
							   event_is_member(event), event->frequency,
							   event->period });
}
