// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>

#include "capture/event/sampled.h"
#include "capture/perf/records.h"
#include "capture/perf/refusal.h"
#include "capture/perf/samplers.h"

void samplers_describe(struct samplers *samplers, const event_vec *events,
		       const struct perf_event_attr *common)
{
	vec_for_each(event, events) {
		struct sampler *sampler = vec_push(&samplers->all);
		struct perf_event_attr *attr = &sampler->attr;

		*sampler = (struct sampler){ event, .attr = *common };
		perf_attr_set_sampling(attr, event);
		attr->context_switch = 0;
		attr->read_format = PERF_FORMAT_ID;
		/* A group starts with its leader, and only once it is whole and has its ring. */
		attr->disabled = !event->grouped;
		/* With a fixed period, this would make a software event give a sample each time. */
		if (attr->freq)
			attr->sample_type |= PERF_SAMPLE_PERIOD;
		if (event->leader_sampled && !event->grouped) {
			attr->sample_type |= PERF_SAMPLE_READ;
			attr->read_format |= PERF_FORMAT_GROUP;
		}
		if (event->kernel_refused && event_is_clock(event) && !event_is_member(event))
			sampler->hidden_kernel_period =
				event->period ?: NS_PER_S / event->frequency;
	}
}

static bool is_for_other_cores(const struct event *event)
{
	auto_free char *plain = errno == ENOENT ? event_name_without_core(event->name) : NULL;

	return plain;
}

static struct error *refusal(const struct sampler *sampler, const struct capture_options *options)
{
	struct capture_options alone = *options;

	if (errno == EINVAL && sampler->attr.inherit &&
	    sampler->attr.sample_type & PERF_SAMPLE_READ)
		return error_remedy(
			error_from_errno("the kernel refused leader sampling of a command"),
			"that needs Linux 6.12 or later: record with -a, -p or --cgroup, or leave out :S");
	if (errno == EINVAL && sampler->event->grouped)
		return error_remedy(error_from_errno("the kernel refused %s in its group",
						     sampler->event->name),
				    "a group must fit on the counters of one PMU: make it smaller");
	alone.event = *sampler->event;
	return perf_refusal_to_open(&alone, !sampler->attr.inherit);
}

static bool attach(struct samplers *samplers, u32 id, int fd, int ring_fd)
{
	u64 kernel_id;

	*vec_push(&samplers->open) = (struct open_sampler){ fd, ring_fd, id };
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &kernel_id))
		return false;
	map_set(&samplers->by_kernel_id, kernel_id, id + 1);
	return true;
}

static void enable_from(const struct samplers *samplers, size_t first, bool enable)
{
	for (size_t i = first; i < samplers->open.count; i++)
		if (!samplers->all.at[samplers->open.at[i].id].event->grouped)
			ioctl(samplers->open.at[i].fd,
			      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct error *samplers_open(struct samplers *samplers, const struct capture_options *options,
			    const struct perf_event_attr *owner, u32 cpu, int ring_fd)
{
	size_t first = samplers->open.count;
	int leader = -1;

	vec_for_each(sampler, &samplers->all) {
		struct perf_event_attr *attr = &sampler->attr;
		bool leads = !sampler->event->grouped;
		int fd;

		if (!leads && leader < 0)
			continue;
		attr->read_format |= owner->read_format & PERF_FORMAT_LOST;
		attr->sample_stack_user = owner->sample_stack_user;
		fd = perf_event_open_in(attr, attr->inherit ? options->target.command : -1,
					(int)cpu, leads ? -1 : leader, 0);
		leader = leads ? fd : leader;
		if (fd < 0 && leads && is_for_other_cores(sampler->event))
			continue;
		if (fd < 0 || !attach(samplers, sampler - samplers->all.at, fd, ring_fd))
			return refusal(sampler, options);
	}
	if (!owner->disabled)
		enable_from(samplers, first, true);
	return NULL;
}

void samplers_close(struct samplers *samplers)
{
	vec_for_each(open, &samplers->open)
		close(open->fd);
	vec_deinit(&samplers->open);
	map_deinit(&samplers->by_kernel_id);
}

void samplers_deinit(struct samplers *samplers)
{
	samplers_close(samplers);
	vec_deinit(&samplers->all);
}

void samplers_enable(const struct samplers *samplers, bool enable)
{
	enable_from(samplers, 0, enable);
}

const struct sampler *samplers_find(const struct samplers *samplers,
				    const struct perf_event_header *header)
{
	u64 number = 0;

	if (samplers->all.count && header->type == PERF_RECORD_SAMPLE)
		number = map_get(&samplers->by_kernel_id,
				 perf_record_id(&samplers->all.at->attr, header));
	return number ? &samplers->all.at[number - 1] : NULL;
}

/* Each counter has its value, its id and its losses. A group has its size before them. */
u64 samplers_nr_lost(const struct samplers *samplers, int ring_fd)
{
	u64 words[1 + 3 * MAX_SAMPLED_EVENTS], nr_lost = 0;

	vec_for_each(open, &samplers->open) {
		u64 format = samplers->all.at[open->id].attr.read_format;

		if (open->ring_fd == ring_fd && format & PERF_FORMAT_LOST &&
		    read(open->fd, words, sizeof(words)) > 0)
			nr_lost += words[format & PERF_FORMAT_GROUP ? 3 : 2];
	}
	return nr_lost;
}
