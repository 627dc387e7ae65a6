// SPDX-License-Identifier: GPL-2.0-only
/* Needs no module: the counting is done here, from a record of every context switch. */
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "capture/engine.h"
#include "capture/merge.h"
#include "capture/perf_feed.h"
#include "capture/perf_refusal.h"
#include "capture/perf_ring.h"
#include "capture/perf_sample.h"

#define RING_BYTES (1 << 20)
#define RING_BYTES_WITH_STACKS (8 << 20)
#define TASK_RING_BYTES (128 << 10)
#define MAX_STACK_BYTES 65528 /* a record's size has 16 bits */

/*
 * Each CPU has a ring of each kind. Task records wake us at once, to read arguments and open
 * files. Switches share the samples' ring, unless stacks make those large enough to flood it.
 */
enum ring_kind {
	RING_TASKS,
	RING_SAMPLES,
	RING_SWITCHES,
	NR_RING_KINDS
};

struct ring {
	struct source source;
	struct perf_ring perf;
	const struct perf_event_attr *attr;
	u32 cpu;
	u64 nr_lost; /* as its records have told */
	struct perf_record next;
};

struct perf_engine {
	struct engine base;
	struct perf_event_attr attrs[NR_RING_KINDS];
	size_t nr_kinds;
	u32_vec cpus;
	VEC(struct ring) rings;
	struct merge merge;
	struct perf_feed feed;
	u64 horizon;
	bool stopped;
	bool missed_mappings;
};

static bool peek(struct source *source, u64 *time)
{
	struct ring *ring = container_of(source, struct ring, source);
	const struct perf_event_header *header = perf_ring_peek(&ring->perf);

	if (!header)
		return false;
	perf_record_parse(&ring->next, ring->attr, header);
	ring->next.cpu = ring->cpu;
	*time = ring->next.time;
	return true;
}

static void take(struct source *source, void *context)
{
	struct ring *ring = container_of(source, struct ring, source);
	struct perf_engine *engine = context;
	struct cursor body = ring->next.body;

	if (ring->next.header->type == PERF_RECORD_LOST) {
		cursor_u64(&body);
		ring->nr_lost += cursor_u64(&body);
		engine->missed_mappings |= ring->attr->mmap;
	}
	perf_feed_take(&engine->feed, &ring->next);
	perf_ring_consume(&ring->perf, ring->next.header);
}

static void describe_samples(struct perf_event_attr *attr, const struct capture_options *options)
{
	perf_attr_set_event(attr, &options->event);
	attr->sample_type |= PERF_SAMPLE_IP;
	attr->freq = !options->period;
	attr->sample_period = options->period ?: options->frequency;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (options->target.cgroups.count || options->target.split == WPLAT_SPLIT_CGROUP)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (options->stacks)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (options->stacks == STACKS_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->exclude_callchain_user = 1;
		attr->sample_regs_user = perf_sample_regs_mask();
		attr->sample_stack_user =
			MIN(options->stack_bytes ?: MAX_STACK_BYTES, MAX_STACK_BYTES) & ~7U;
	}
}

static void describe_events(struct perf_engine *engine)
{
	const struct capture_options *options = engine->base.options;
	struct perf_event_attr *attrs = engine->attrs;

	perf_attr_init(&attrs[RING_TASKS], PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	attrs[RING_TASKS].exclude_kernel = 1;
	attrs[RING_TASKS].read_format = PERF_FORMAT_LOST;
	attrs[RING_SAMPLES] = attrs[RING_SWITCHES] = attrs[RING_TASKS];
	perf_attr_add_sideband(&attrs[RING_TASKS]);
	if (options_take_samples(options))
		describe_samples(&attrs[RING_SAMPLES], options);
	else
		attrs[RING_TASKS].mmap = attrs[RING_TASKS].mmap2 = 0;
	engine->nr_kinds = options->stacks == STACKS_DWARF ? NR_RING_KINDS : RING_SWITCHES;
	attrs[engine->nr_kinds - 1].context_switch = 1;
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		attrs[kind].inherit = !engine->feed.cpu_wide;
}

static int open_event(struct perf_engine *engine, struct perf_event_attr *attr, u32 cpu)
{
	const struct capture_options *options = engine->base.options;
	pid_t pid = engine->feed.cpu_wide ? -1 : options->target.command;
	int fd = perf_event_open_on(attr, pid, (int)cpu, 0);

	/* Linux 6.0 brought the count of losses. */
	if (fd < 0 && errno == EINVAL && attr->read_format) {
		attr->read_format = 0;
		fd = perf_event_open_on(attr, pid, (int)cpu, 0);
	}
	/* An ordinary user may sample user mode alone, and on 7.3 may not ask for kernel stacks. */
	if (fd < 0 && errno == EACCES && !attr->exclude_kernel && !attr->exclude_user &&
	    !event_needs_kernel(&options->event)) {
		attr->exclude_kernel = attr->exclude_callchain_kernel = 1;
		if (event_is_clock(&options->event))
			engine->feed.hidden_kernel_period =
				options->period ?: NS_PER_S / options->frequency;
		fd = perf_event_open_on(attr, pid, (int)cpu, 0);
	}
	return fd;
}

static void close_rings(struct perf_engine *engine)
{
	vec_for_each(ring, &engine->rings)
		perf_ring_deinit(&ring->perf);
	engine->rings.count = 0;
}

static u32 ring_pages(const struct perf_engine *engine, enum ring_kind kind, unsigned int halvings)
{
	const struct capture_options *options = engine->base.options;
	u32 bytes = kind == RING_TASKS ? TASK_RING_BYTES : RING_BYTES;

	if (kind == RING_SAMPLES && options->ring_pages)
		return options->ring_pages;
	if (engine->nr_kinds == NR_RING_KINDS && kind != RING_TASKS)
		bytes = kind == RING_SAMPLES ? RING_BYTES_WITH_STACKS : RING_BYTES / 2;
	return MAX((bytes >> halvings) / getpagesize(), 4);
}

static struct error *open_ring(struct perf_engine *engine, u32 cpu, enum ring_kind kind,
			       unsigned int halvings, bool *too_large)
{
	struct ring ring = { .source = { peek, take }, .attr = &engine->attrs[kind], .cpu = cpu };
	struct perf_event_attr *attr = &engine->attrs[kind];
	u32 pages = ring_pages(engine, kind, halvings);
	struct error *error;
	int fd;

	attr->watermark = 1;
	attr->wakeup_watermark = kind == RING_TASKS ? 1 : pages * getpagesize() / 4;
	/* A record that is larger than the ring is never written. */
	attr->sample_stack_user = MIN(attr->sample_stack_user, pages * getpagesize() / 4);
	fd = open_event(engine, attr, cpu);
	/* ENODEV means that the CPU is offline. */
	if (fd < 0 && errno == ENODEV && kind == RING_TASKS)
		return NULL;
	if (fd < 0)
		return perf_refusal_to_open(engine->base.options, engine->feed.cpu_wide);
	if (perf_ring_init(&ring.perf, fd, pages)) {
		error = perf_refusal_to_map();
		*too_large = true;
		close(fd);
		return error;
	}
	*vec_push(&engine->rings) = ring;
	return NULL;
}

/* Rings count against a limit on locked memory, so they shrink until they all fit. */
static struct error *open_rings(struct perf_engine *engine)
{
	for (unsigned int halvings = 0;; halvings++) {
		struct error *error = NULL;
		bool too_large = false;

		vec_for_each(cpu, &engine->cpus) {
			size_t before = engine->rings.count;

			for (size_t kind = 0; !error && kind < engine->nr_kinds &&
					      engine->rings.count == before + kind;
			     kind++)
				error = open_ring(engine, *cpu, kind, halvings, &too_large);
		}
		if (!too_large || halvings == 8)
			return error;
		error_destroy(error);
		close_rings(engine);
	}
}

static struct error *perf_init(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	const struct target *target = &base->options->target;
	struct error *error;

	for (size_t i = 0; i < (target->cpus.count ?: (size_t)get_nprocs_conf()); i++)
		*vec_push(&engine->cpus) = target->cpus.count ? target->cpus.at[i] : i;
	perf_feed_init(&engine->feed, base->options, base->files, NULL, engine->cpus.count);
	engine->feed.replay.counts_switches = !options_take_samples(base->options);
	engine->feed.cpu_wide = !target_is_command(target);
	describe_events(engine);
	error = open_rings(engine);
	vec_for_each(ring, &engine->rings) {
		*vec_push(&engine->merge.sources) = &ring->source;
		*vec_push(&base->wakers) = (struct pollfd){ .fd = ring->perf.fd, .events = POLLIN };
	}
	return error;
}

static void perf_drain(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	if (!engine->stopped)
		engine->horizon = clock_now();
	engine->feed.replay.batch = batch;
	merge_drain(&engine->merge, engine->horizon, engine);
	exec_watch_poll(&engine->feed.execs, batch);
}

/* No record says what a CPU is running now, so we make each one switch, by running on it. */
static void visit_every_cpu(const struct perf_engine *engine)
{
	size_t count = MAX(get_nprocs_conf(), CPU_SETSIZE), size = CPU_ALLOC_SIZE(count);
	auto_free cpu_set_t *original = xcalloc_array(1, size), *one = xcalloc_array(1, size);

	if (sched_getaffinity(0, size, original))
		return;
	vec_for_each(cpu, &engine->cpus) {
		CPU_ZERO_S(size, one);
		CPU_SET_S(*cpu, size, one);
		sched_setaffinity(0, size, one);
	}
	sched_setaffinity(0, size, original);
}

static struct error *perf_start(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	const struct target *target = &base->options->target;
	struct replay *replay = &engine->feed.replay;

	if (options_take_samples(base->options))
		sideband_scan(&engine->feed.sideband, engine->feed.cpu_wide ? 0 : target->command,
			      batch);
	if (target->pids.count)
		census_follow(&replay->census, &target->pids);
	if (target->command)
		census_thread(&replay->census, target->command, target->command, NULL)
			->process->followed = true;
	if (engine->feed.cpu_wide)
		visit_every_cpu(engine);
	perf_drain(base, batch);
	base->began = engine->horizon;
	books_start(&replay->books, base->began);
	return NULL;
}

/* The kernel tells of a loss with the next record in that ring, and there may never be one. */
static void add_untold_losses(struct perf_engine *engine, byte_vec *batch)
{
	vec_for_each(ring, &engine->rings) {
		struct {
			u64 value;
			u64 nr_lost;
		} counts;

		if (read(ring->perf.fd, &counts, sizeof(counts)) == sizeof(counts) &&
		    counts.nr_lost > ring->nr_lost)
			batch_add_loss(batch, LOSS_PERF, counts.nr_lost - ring->nr_lost);
	}
}

static struct error *perf_checkpoint(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	if (engine->missed_mappings)
		map_for_each(slot, &engine->feed.replay.census.processes)
			sideband_scan(&engine->feed.sideband, slot->key, batch);
	engine->missed_mappings = false;
	if (engine->stopped)
		add_untold_losses(engine, batch);
	sideband_sweep(&engine->feed.sideband, batch);
	replay_checkpoint(&engine->feed.replay, engine->horizon, engine->stopped);
	return NULL;
}

static struct error *perf_stop(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	engine->horizon = clock_now();
	engine->stopped = true;
	vec_for_each(ring, &engine->rings)
		ioctl(ring->perf.fd, PERF_EVENT_IOC_DISABLE, 0);
	return NULL;
}

static void perf_deinit(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	close_rings(engine);
	vec_deinit(&engine->rings);
	vec_deinit(&engine->cpus);
	merge_deinit(&engine->merge);
	perf_feed_deinit(&engine->feed);
}

const struct engine_type perf_engine = {
	.name = "perf",
	.size = sizeof(struct perf_engine),
	.init = perf_init,
	.start = perf_start,
	.drain = perf_drain,
	.checkpoint = perf_checkpoint,
	.stop = perf_stop,
	.deinit = perf_deinit,
};
