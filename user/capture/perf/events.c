// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "capture/perf/events.h"
#include "capture/perf/refusal.h"
#include "capture/perf/sample.h"

#define RING_BYTES (1 << 20)
#define RING_BYTES_WITH_STACKS (8 << 20)
#define TASK_RING_BYTES (128 << 10)
#define MAX_STACK_BYTES 65528 /* a record's size has 16 bits */
#define SWITCH_STACK_BYTES (16 << 10)
#define PROBE_PERIOD_NS 500000

static void describe_samples(struct perf_event_attr *attr, const struct capture_options *options)
{
	struct event event = options->event;

	event.frequency = options->frequency;
	event.period = options->period;
	if (options->sampled.count) {
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
		attr->exclude_callchain_kernel = 1;
	} else {
		perf_attr_set_sampling(attr, &event);
	}
	if (options->target.cgroups.count || options->target.split == WPLAT_SPLIT_CGROUP)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	/* Even beside a copy of one stack, only frame pointers lead on to a goroutine's. */
	if (options->stacks)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (options->stacks == STACKS_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = perf_sample_regs_mask();
		attr->sample_stack_user =
			MIN(options->stack_bytes ?: MAX_STACK_BYTES, MAX_STACK_BYTES) & ~7U;
	}
}

static void describe_switch_samples(struct perf_event_attr *attr)
{
	perf_attr_init(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
	attr->sample_period = 1;
}

static void describe_wakeups(struct perf_event_attr *attr, u64 tracepoint)
{
	perf_attr_init(attr, PERF_TYPE_TRACEPOINT, tracepoint);
	attr->sample_period = 1;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	attr->exclude_callchain_user = 1;
}

static bool can_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	auto_close int fd = -1;

	attr->disabled = 1;
	fd = perf_event_open_on(attr, pid, cpu, 0);
	return fd >= 0;
}

struct wait_details perf_events_allowed(struct wait_details wanted)
{
	struct perf_event_attr switches, wakeups;

	describe_switch_samples(&switches);
	describe_wakeups(&wakeups, wanted.wakeups);
	if (!wanted.switches || !can_open(&switches, 0, -1))
		return (struct wait_details){};
	if (wanted.wakeups && !can_open(&wakeups, -1, sched_getcpu()))
		wanted.wakeups = 0;
	return wanted;
}

static void describe_calls(struct perf_events *events)
{
	const struct capture_options *options = events->options;
	struct perf_event_attr *calls = &events->attrs[RING_CALLS];
	struct perf_event_attr *stacks = &events->attrs[RING_CALL_STACKS];

	describe_switch_samples(calls);
	calls->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
	calls->sample_regs_user = perf_sample_regs_mask();
	calls->exclude_callchain_user = options->stacks != STACKS_FRAME_POINTERS;
	describe_switch_samples(stacks);
	stacks->sample_type |= PERF_SAMPLE_STACK_USER;
	stacks->sample_stack_user =
		MIN(options->stack_bytes ?: SWITCH_STACK_BYTES, MAX_STACK_BYTES / 2) & ~7U;
	events->has_ring[RING_CALLS] = true;
	events->has_ring[RING_CALL_STACKS] = options->stacks == STACKS_DWARF;
}

static void describe_events(struct perf_events *events, struct wait_details details)
{
	const struct capture_options *options = events->options;
	struct perf_event_attr *attrs = events->attrs;

	perf_attr_init(&attrs[RING_TASKS], PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	attrs[RING_TASKS].exclude_kernel = 1;
	attrs[RING_TASKS].read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
	attrs[RING_SAMPLES] = attrs[RING_SWITCHES] = attrs[RING_TASKS];
	perf_attr_add_sideband(&attrs[RING_TASKS]);
	if (options_take_samples(options))
		describe_samples(&attrs[RING_SAMPLES], options);
	else
		attrs[RING_TASKS].mmap = attrs[RING_TASKS].mmap2 = 0;
	events->has_ring[RING_TASKS] = events->has_ring[RING_SAMPLES] = true;
	events->has_ring[RING_SWITCHES] = options->stacks == STACKS_DWARF;
	events->has_ring[RING_PROBE] = events->cpu_wide;
	attrs[events->has_ring[RING_SWITCHES] ? RING_SWITCHES : RING_SAMPLES].context_switch = 1;
	perf_attr_init(&attrs[RING_PROBE], PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	attrs[RING_PROBE].sample_period = PROBE_PERIOD_NS;
	attrs[RING_PROBE].disabled = 1;
	if (details.switches)
		describe_calls(events);
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		attrs[kind].inherit = !events->cpu_wide;
	describe_wakeups(&attrs[RING_WAKEUPS], details.wakeups);
	events->has_ring[RING_WAKEUPS] = details.wakeups;
	/* Finding the places for probes can take long enough for a CPU's rings to fill. */
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		attrs[kind].disabled |= options->spans.count && !attrs[kind].inherit;
	samplers_describe(&events->samplers, &options->sampled, &attrs[RING_SAMPLES]);
}

static int open_event(struct perf_events *events, struct perf_event_attr *attr, u32 cpu)
{
	const struct capture_options *options = events->options;
	pid_t pid = attr->inherit ? options->target.command : -1;
	int fd = perf_event_open_on(attr, pid, (int)cpu, 0);

	/* Linux 6.0 brought the count of losses. */
	if (fd < 0 && errno == EINVAL && attr->read_format & PERF_FORMAT_LOST) {
		attr->read_format &= ~PERF_FORMAT_LOST;
		fd = perf_event_open_on(attr, pid, (int)cpu, 0);
	}
	/* An ordinary user may sample user mode alone, and on 7.3 may not ask for kernel stacks. */
	if (fd < 0 && errno == EACCES && !attr->exclude_kernel && !attr->exclude_user &&
	    !event_needs_kernel(&options->event)) {
		attr->exclude_kernel = attr->exclude_callchain_kernel = 1;
		if (event_is_clock(&options->event))
			events->hidden_kernel_period =
				options->period ?: NS_PER_S / options->frequency;
		fd = perf_event_open_on(attr, pid, (int)cpu, 0);
	}
	return fd;
}

static void close_rings(struct perf_events *events)
{
	samplers_close(&events->samplers);
	vec_for_each(ring, &events->rings)
		perf_ring_deinit(&ring->perf);
	events->rings.count = 0;
}

static u32 ring_pages(const struct perf_events *events, enum ring_kind kind, unsigned int halvings)
{
	const struct capture_options *options = events->options;
	u32 bytes = kind == RING_TASKS ? TASK_RING_BYTES : RING_BYTES;

	if (kind == RING_SAMPLES && options->ring_pages)
		return options->ring_pages;
	if (kind == RING_PROBE)
		return 1;
	if (events->has_ring[RING_SWITCHES] && kind != RING_TASKS && !ring_has_details(kind))
		bytes = kind == RING_SAMPLES ? RING_BYTES_WITH_STACKS : RING_BYTES / 2;
	return MAX((bytes >> halvings) / getpagesize(), 4);
}

static struct error *open_ring(struct perf_events *events, struct perf_cpu *cpu,
			       enum ring_kind kind, unsigned int halvings, bool *too_large)
{
	struct perf_event_attr *attr = &events->attrs[kind];
	struct event_ring ring = { .kind = kind, .attr = attr, .cpu = cpu };
	u32 pages = ring_pages(events, kind, halvings);
	struct error *error;
	int fd;

	attr->watermark = 1;
	attr->wakeup_watermark =
		kind == RING_TASKS || kind == RING_PROBE ? 1 : pages * getpagesize() / 4;
	if (kind == RING_CALL_STACKS)
		attr->wakeup_watermark = pages * getpagesize();
	/* A record that is larger than the ring is never written. */
	attr->sample_stack_user = MIN(attr->sample_stack_user, pages * getpagesize() / 4);
	fd = open_event(events, attr, cpu->number);
	/* ENODEV means that the CPU is offline. */
	if (fd < 0 && errno == ENODEV && kind == RING_TASKS)
		return NULL;
	if (fd < 0)
		return perf_refusal_to_open(events->options, events->cpu_wide);
	if (perf_ring_init(&ring.perf, fd, pages)) {
		error = perf_refusal_to_map();
		*too_large = true;
		close(fd);
		return error;
	}
	if (kind == RING_PROBE)
		cpu->probe = fd;
	if (kind == RING_SAMPLES && events->samplers.all.count)
		ring.samplers = &events->samplers;
	*vec_push(&events->rings) = ring;
	return ring.samplers ?
		       samplers_open(&events->samplers, events->options, attr, cpu->number, fd) :
		       NULL;
}

/* Rings count against a limit on locked memory, so they shrink until they all fit. */
static struct error *open_rings(struct perf_events *events)
{
	for (unsigned int halvings = 0;; halvings++) {
		struct error *error = NULL;
		bool too_large = false;

		vec_for_each(cpu, &events->cpus) {
			size_t before = events->rings.count;

			cpu->probe = -1;
			for (int kind = 0; !error && kind < NR_RING_KINDS; kind++) {
				if (events->has_ring[kind])
					error = open_ring(events, cpu, kind, halvings, &too_large);
				if (events->rings.count == before)
					break;
			}
		}
		if (!too_large || halvings == 8)
			return error;
		error_destroy(error);
		close_rings(events);
	}
}

struct error *perf_events_init(struct perf_events *events, const struct capture_options *options,
			       struct wait_details details)
{
	const u32_vec *chosen = &options->target.cpus;

	*events = (struct perf_events){ .options = options,
					.cpu_wide = !target_is_command(&options->target) };
	for (size_t i = 0; i < (chosen->count ?: (size_t)get_nprocs_conf()); i++)
		*vec_push(&events->cpus) =
			(struct perf_cpu){ .number = chosen->count ? chosen->at[i] : i };
	describe_events(events, details);
	return open_rings(events);
}

void perf_events_deinit(struct perf_events *events)
{
	close_rings(events);
	samplers_deinit(&events->samplers);
	vec_deinit(&events->rings);
	vec_deinit(&events->cpus);
}

void perf_events_start(struct perf_events *events, bool of_tasks)
{
	vec_for_each(ring, &events->rings)
		if (ring->attr->disabled && ring->kind != RING_PROBE &&
		    (ring->kind == RING_TASKS) == of_tasks)
			ioctl(ring->perf.fd, PERF_EVENT_IOC_ENABLE, 0);
	if (events->attrs[RING_SAMPLES].disabled && !of_tasks)
		samplers_enable(&events->samplers, true);
}

void perf_events_disable(struct perf_events *events)
{
	events->disabled = true;
	samplers_enable(&events->samplers, false);
	vec_for_each(ring, &events->rings)
		ioctl(ring->perf.fd, PERF_EVENT_IOC_DISABLE, 0);
}

u64 perf_events_cpu_ns(const struct perf_events *events)
{
	u64 ns = 0;

	if (!events->cpu_wide && !events->options->target.split)
		vec_for_each(ring, &events->rings)
			if (ring->kind == RING_TASKS)
				ns += event_ring_read_counts(ring).running_ns;
	return ns;
}

void perf_cpu_set_probe(struct perf_cpu *cpu, bool probing)
{
	if (cpu->probe < 0 || cpu->probing == probing)
		return;
	ioctl(cpu->probe, probing ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	cpu->probing = probing;
}

bool event_ring_peek(struct event_ring *ring)
{
	const struct perf_event_header *header = perf_ring_peek(&ring->perf);
	const struct sampler *sampler;

	if (!header)
		return false;
	sampler = ring->samplers ? samplers_find(ring->samplers, header) : NULL;
	perf_record_parse(&ring->next, sampler ? &sampler->attr : ring->attr, header);
	ring->next.event = sampler ? sampler - ring->samplers->all.at : 0;
	ring->next.cpu = ring->cpu->number;
	return true;
}

struct event_counts event_ring_read_counts(const struct event_ring *ring)
{
	struct event_counts counts = { .nr_lost = ~0ULL };

	if (read(ring->perf.fd, &counts, sizeof(counts)) <= 0)
		return (struct event_counts){};
	if (ring->samplers && counts.nr_lost != ~0ULL)
		counts.nr_lost += samplers_nr_lost(ring->samplers, ring->perf.fd);
	return counts;
}
