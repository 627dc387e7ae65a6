// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "capture/event/perf_ring.h"
#include "capture/session/counters.h"

static const struct event dummy = { .type = PERF_TYPE_SOFTWARE,
				    .config = { PERF_COUNT_SW_DUMMY },
				    .exclude_kernel = true };

static int open_at(const struct counter_site *site, const struct event *event, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.inherit = site->kind == SITE_FAMILY,
	};

	perf_attr_set_event(&attr, event);
	/* Only samples can be precise, and x86 refuses a counter that asks to be. */
	attr.precise_ip = 0;
	return perf_event_open_in(&attr, site->subject, site->cpu, leader,
				  site->kind == SITE_CGROUP ? PERF_FLAG_PID_CGROUP : 0);
}

/* An ordinary user may count user mode alone. */
static int open_permitted(const struct counter_site *site, struct event *event, int leader)
{
	struct event narrowed = *event;
	int fd = open_at(site, event, leader);

	if (fd >= 0 || errno != EACCES || event->exclude_kernel || event->exclude_user ||
	    event_needs_kernel(event))
		return fd;
	narrowed.exclude_kernel = true;
	fd = open_at(site, &narrowed, leader);
	if (fd < 0 && errno == EINVAL)
		errno = EACCES; /* its PMU cannot tell the modes apart */
	if (fd < 0)
		return -1;
	/* A clock counts both modes, whatever it is told. */
	if (!event_is_clock(event)) {
		narrowed.name = xformat("%s:u", event->name);
		free(event->name);
	}
	*event = narrowed;
	return fd;
}

/* The kernel calls such a counter enabled while its task runs on any other CPU. */
static int open_presence(struct counters *counters, const struct counter_site *site)
{
	int fd = site->kind >= SITE_THREAD && site->cpu >= 0 ? open_at(site, &dummy, -1) : -1;

	if (fd >= 0)
		*vec_push(&counters->presence_fds) = fd;
	return fd;
}

/* A count is valid if any of its sites is: a thread can be gone, and a CPU offline. */
static void note_refusal(struct count *count, int code)
{
	if (count->state != COUNT_VALID && code != ESRCH)
		count->state =
			code == EACCES || code == EPERM ? COUNT_NOT_PERMITTED : COUNT_NOT_SUPPORTED;
}

static struct error *open_site(struct counters *counters, const struct counter_site *site,
			       const event_vec *events)
{
	struct counter counter = { .presence_fd = open_presence(counters, site) };
	int leader = -1;

	for (size_t i = 0; i < events->count; i++) {
		counter.count = site->scope * events->count + i;
		counter.leads = !events->at[i].grouped;
		if (!counter.leads && leader < 0)
			continue;
		counter.fd = open_permitted(site, &events->at[i], counter.leads ? -1 : leader);
		leader = counter.leads ? counter.fd : leader;
		if (counter.fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
			return error_remedy(
				error_from_errno("cannot count %s", events->at[i].name),
				"each event takes a descriptor for each thread or CPU: raise ulimit -Hn");
		if (counter.fd < 0) {
			note_refusal(&counters->blanks.at[counter.count], errno);
			continue;
		}
		counters->blanks.at[counter.count].state = COUNT_VALID;
		*vec_push(&counters->all) = counter;
	}
	return NULL;
}

/*
 * The perf_event controller may belong to a v1 hierarchy. It is also missing below the root until
 * the root's cgroup.subtree_control is first changed, which only an init system is sure to do.
 */
static bool lacks_controller(const struct target *target)
{
	vec_for_each(cgroup, &target->cgroups) {
		struct counter_site site = { SITE_CGROUP, cgroup->fd, sched_getcpu(), 0 };
		auto_close int fd = open_at(&site, &dummy, -1);

		if (fd < 0 && (errno == ENOENT || errno == EINVAL))
			return true;
	}
	return false;
}

struct error *counters_init(struct counters *counters, const struct target *target,
			    const event_vec *events)
{
	size_t nr_counts = counter_sites_nr_scopes(target) * events->count;
	counter_site_vec sites = {};
	struct error *error = NULL;

	*counters = (struct counters){ .of_threads = !target->machine || target->by_user };
	if (!nr_counts)
		return NULL;
	for (size_t i = 0; i < nr_counts; i++)
		*vec_push(&counters->blanks) = (struct count){
			.scope = target->split ? COUNT_ALL_SCOPES : i / events->count,
			.state = COUNT_NOT_COUNTED,
			.is_time = event_is_clock(&events->at[i % events->count]),
			.never_zero = event_always_ticks(&events->at[i % events->count]),
		};
	counters->no_cgroups = lacks_controller(target);
	/* No counter can be tied to a user. */
	counter_sites_find(target, target->by_user || counters->no_cgroups, &sites);
	vec_for_each(site, &sites)
		error = error ?: open_site(counters, site, events);
	vec_deinit(&sites);
	for (size_t i = 0; i < nr_counts; i++)
		counters->blanks.at[i].event = events->at[i % events->count].name;
	return error;
}

void counters_enable(struct counters *counters, bool enabled)
{
	unsigned long request = enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	vec_for_each(fd, &counters->presence_fds)
		ioctl((int)*fd, request, 0);
	vec_for_each(counter, &counters->all)
		if (counter->leads)
			ioctl(counter->fd, request, 0);
}

static bool read_counter(int fd, struct counter_reading *reading)
{
	return fd >= 0 && read(fd, reading, sizeof(*reading)) == sizeof(*reading);
}

void counters_take(struct counters *counters, count_vec *counts)
{
	vec_for_each(blank, &counters->blanks)
		*vec_push(counts) = *blank;
	vec_for_each(counter, &counters->all) {
		struct count *count = &counts->at[counter->count];
		struct counter_reading now, presence;

		if (!read_counter(counter->fd, &now))
			continue;
		if (read_counter(counter->presence_fd, &presence))
			now.enabled_ns = presence.running_ns;
		count->value += now.value - counter->latest.value;
		count->enabled_ns += now.enabled_ns - counter->latest.enabled_ns;
		count->running_ns += now.running_ns - counter->latest.running_ns;
		counter->latest = now;
	}
}

void counters_deinit(struct counters *counters)
{
	vec_for_each(counter, &counters->all)
		close(counter->fd);
	vec_for_each(fd, &counters->presence_fds)
		close((int)*fd);
	vec_deinit(&counters->all);
	vec_deinit(&counters->blanks);
	vec_deinit(&counters->presence_fds);
}
