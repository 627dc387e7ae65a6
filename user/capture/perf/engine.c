// SPDX-License-Identifier: GPL-2.0-only
/* Needs no module: the counting is done here, from a record of every context switch. */
#include "capture/base/engine.h"
#include "capture/event/sampled.h"
#include "capture/perf/losses.h"
#include "capture/perf/probe_feed.h"
#include "capture/perf/removed_cgroups.h"
#include "capture/perf/stack_events.h"
#include "capture/perf/wakeups.h"

#define PROBE_TIMEOUT (200 * NS_PER_MS)

struct perf_engine {
	struct engine base;
	struct perf_events events;
	struct merge merge;
	char *cgroup_mount; /* if the scopes of removed cgroups are to be ended */
	struct perf_feed feed;
	struct perf_losses losses;
	struct wakeups wakeups;
	struct stack_events stacks;
	struct probe_feed probes;
	u64 horizon; /* records up to this time have been taken */
};

static bool peek(struct source *source, u64 *time)
{
	struct event_ring *ring = container_of(source, struct event_ring, source);

	if (!event_ring_peek(ring))
		return false;
	*time = ring->next.time;
	return true;
}

static void take(struct source *source, void *context)
{
	struct event_ring *ring = container_of(source, struct event_ring, source);
	struct perf_engine *engine = context;

	if (engine->feed.counts_events)
		engine->feed.hidden_kernel_period =
			engine->events.samplers.all.at[ring->next.event].hidden_kernel_period;
	perf_losses_before_record(&engine->losses, ring);
	if (ring->kind == RING_PROBE) {
		perf_feed_observe(&engine->feed, &ring->next);
		perf_cpu_set_probe(ring->cpu, ring->cpu->probing && ring->cpu->lost_until);
	} else if (!stack_events_replace(&engine->stacks, ring)) {
		perf_feed_take(&engine->feed, &ring->next);
	}
	perf_ring_consume(&ring->perf, ring->next.header);
	perf_losses_after_record(&engine->losses, ring);
}

static void take_details(struct source *source, void *context)
{
	struct event_ring *ring = container_of(source, struct event_ring, source);
	const struct perf_record *record = &ring->next;
	struct perf_engine *engine = context;
	struct sched_tracker *tracker = &engine->feed.tracker;
	const struct thread *running = map_get_pointer(&tracker->table.threads, record->tid);
	bool is_sample = record->header->type == PERF_RECORD_SAMPLE;

	if (is_sample && ring->kind == RING_WAKEUPS)
		wakeups_take(&engine->wakeups, &tracker->table, &tracker->switch_samples.sites,
			     record);
	else if (is_sample && running && running->accounts)
		switch_samples_take(&tracker->switch_samples, record);
	perf_ring_consume(&ring->perf, record->header);
}

static void take_hit(struct source *source, void *context)
{
	struct perf_engine *engine = context;

	probe_feed_take(&engine->probes, source);
}

static struct error *init_probes(struct perf_engine *engine)
{
	struct probe_feed *probes = &engine->probes;
	struct error *error = probe_events_init(&probes->events, engine->base.options->ring_pages);

	engine->feed.tracker.spans = probes->spans = span_tracker_create(&engine->feed.tracker);
	vec_for_each(ring, &probes->events.rings) {
		ring->source = (struct source){ probe_feed_peek, take_hit };
		*vec_push(&engine->merge.sources) = &ring->source;
		*vec_push(&engine->base.wakers) =
			(struct pollfd){ .fd = ring->perf.fd, .events = POLLIN };
	}
	return error;
}

static struct error *perf_probe(struct engine *base, const struct probe_set *set)
{
	return probe_events_add(&container_of(base, struct perf_engine, base)->probes.events, set);
}

/* Reading the kernel's names takes long enough for a ring to fill, so it comes first. */
static struct wait_details choose_details(struct perf_engine *engine, struct kernel_sites *sites)
{
	struct wait_details details;

	if (!engine->base.options->off_cpu)
		return (struct wait_details){};
	wakeups_find_tracepoint(&engine->wakeups);
	details = perf_events_allowed((struct wait_details){ true, engine->wakeups.tracepoint });
	return details.switches && kernel_sites_read(sites, NULL) ? details :
								    (struct wait_details){};
}

/* A thread's time goes to its next sample on any kind of core, so those events have one carry. */
static void give_carries(struct perf_feed *feed, const event_vec *sampled)
{
	struct interner kinds = {};

	vec_for_each(event, sampled) {
		auto_free char *plain = event_name_without_core(event->name);
		auto_free char *kind =
			plain ? xformat("/%s", plain) : xformat("%td", event - sampled->at);
		bool shares_time = event_unit(event) != UNIT_EVENTS && !event_is_member(event);

		*vec_push(&feed->carry_of) = shares_time ? interner_add_text(&kinds, kind) + 1 : 0;
	}
	feed->counts_events = sampled->count;
	feed->nr_carries = interner_count(&kinds);
	interner_deinit(&kinds);
}

static struct error *perf_init(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	struct perf_events *events = &engine->events;
	struct kernel_sites sites = {};
	struct error *error =
		perf_events_init(events, base->options, choose_details(engine, &sites));

	perf_feed_init(&engine->feed, base->options, base->files, NULL, events->cpus.count);
	give_carries(&engine->feed, &base->options->sampled);
	engine->feed.peaks.enabled = options_take_samples(base->options);
	engine->feed.tracker.switch_samples.sites = sites;
	engine->feed.tracker.switch_samples.with_regs = events->has_ring[RING_CALL_STACKS];
	engine->feed.cpu_wide = events->cpu_wide;
	engine->feed.hidden_kernel_period = events->hidden_kernel_period;
	engine->feed.tracker.counts_switches = !options_take_samples(base->options);
	engine->feed.tracker.all_followed = !events->cpu_wide;
	engine->losses = (struct perf_losses){ .events = events, .feed = &engine->feed };
	vec_for_each(ring, &events->rings) {
		ring->source =
			(struct source){ peek, ring_has_details(ring->kind) ? take_details : take };
		*vec_push(&engine->merge.sources) = &ring->source;
		if (ring->kind != RING_CALL_STACKS)
			*vec_push(&base->wakers) =
				(struct pollfd){ .fd = ring->perf.fd, .events = POLLIN };
	}
	return error || !base->options->spans.count ? error : init_probes(engine);
}

static bool perf_copy_stacks(struct engine *base, u32 pid, u32 tid)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	struct sched_tracker *tracker = &engine->feed.tracker;
	const struct thread *thread = map_get_pointer(&tracker->table.threads, tid);
	bool had_rings = engine->stacks.rings.count, added;

	if (!thread || !sched_tracker_is_member(tracker, thread))
		return true;
	added = stack_events_add(&engine->stacks, &engine->events, pid, tid);
	for (size_t i = 0; !had_rings && i < engine->stacks.rings.count; i++) {
		struct event_ring *ring = &engine->stacks.rings.at[i];

		ring->source = (struct source){ peek, take };
		*vec_push(&engine->merge.sources) = &ring->source;
		*vec_push(&base->wakers) = (struct pollfd){ .fd = ring->perf.fd, .events = POLLIN };
	}
	return added;
}

static void perf_drain(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	u64 silent_end;

	if (!engine->events.disabled)
		engine->horizon = clock_now();
	engine->feed.tracker.batch = batch;
	silent_end = perf_losses_silent_end(&engine->losses, engine->horizon);
	if (silent_end) {
		merge_drain(&engine->merge, silent_end, engine);
		perf_losses_end_silent(&engine->losses, silent_end);
	}
	merge_drain(&engine->merge, engine->horizon, engine);
	base->foreign_hits = engine->probes.foreign_hits;
	exec_watch_poll(&engine->feed.execs, batch);
	inference_exchange(engine->feed.inference, batch);
	peak_memory_poll(&engine->feed.peaks, &engine->feed.tracker.table, engine->horizon);
}

static void probe_every_cpu(struct perf_engine *engine, byte_vec *batch)
{
	u64 deadline;

	vec_for_each(cpu, &engine->events.cpus)
		perf_cpu_set_probe(cpu, true);
	deadline = clock_now() + PROBE_TIMEOUT;
	vec_for_each(cpu, &engine->events.cpus) {
		while (cpu->probing && clock_now() < deadline) {
			poll(&(struct pollfd){ .fd = cpu->probe, .events = POLLIN }, 1, 1);
			perf_drain(&engine->base, batch);
		}
	}
}

static struct error *perf_start(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);
	const struct target *target = &base->options->target;
	struct sched_tracker *tracker = &engine->feed.tracker;

	if (base->options->in_intervals && target->split == WPLAT_SPLIT_CGROUP)
		engine->cgroup_mount = cgroup_find_mount();
	perf_events_start(&engine->events, true);
	perf_feed_infer_files(&engine->feed, base->options);
	if (options_take_samples(base->options))
		sideband_scan(&engine->feed.sideband, engine->feed.cpu_wide ? 0 : target->command,
			      batch);
	if (target->pids.count)
		thread_table_follow(&tracker->table, &target->pids);
	if (target->command)
		thread_table_get(&tracker->table, target->command, target->command, NULL)
			->process->followed = true;
	if (engine->events.has_ring[RING_CALLS])
		batch_add_info(batch, "wait-objects", "sampled");
	if (engine->events.has_ring[RING_WAKEUPS])
		batch_add_info(batch, "wake-ups", "sampled");
	perf_events_start(&engine->events, false);
	probe_every_cpu(engine, batch);
	perf_drain(base, batch);
	base->began = engine->horizon;
	user_ledgers_start(&tracker->ledgers, base->began);
	probe_events_enable(&engine->probes.events, true);
	return NULL;
}

static struct error *perf_checkpoint(struct engine *base, byte_vec *batch)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	if (engine->events.disabled) {
		inference_finish(engine->feed.inference, engine->horizon, batch);
		probe_feed_finish(&engine->probes);
	}
	stack_events_sweep(&engine->stacks);
	event_counter_sweep(&engine->feed.counter, &engine->feed.tracker.table.threads);
	wakeups_forget_names(&engine->wakeups);
	perf_losses_checkpoint(&engine->losses, batch);
	sideband_sweep(&engine->feed.sideband, batch);
	if (engine->cgroup_mount)
		removed_cgroups_end_scopes(&engine->feed.tracker, engine->cgroup_mount,
					   engine->horizon);
	sched_tracker_checkpoint(&engine->feed.tracker, engine->horizon, engine->events.disabled);
	return NULL;
}

static struct error *perf_stop(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	engine->horizon = clock_now();
	perf_events_disable(&engine->events);
	stack_events_disable(&engine->stacks);
	probe_events_enable(&engine->probes.events, false);
	return NULL;
}

static void perf_deinit(struct engine *base)
{
	struct perf_engine *engine = container_of(base, struct perf_engine, base);

	free(engine->cgroup_mount);
	stack_events_deinit(&engine->stacks);
	perf_events_deinit(&engine->events);
	probe_events_deinit(&engine->probes.events);
	wakeups_forget_names(&engine->wakeups);
	merge_deinit(&engine->merge);
	perf_feed_deinit(&engine->feed);
}

const struct engine_type perf_engine = {
	.name = "perf",
	.size = sizeof(struct perf_engine),
	.init = perf_init,
	.start = perf_start,
	.probe = perf_probe,
	.copy_stacks = perf_copy_stacks,
	.drain = perf_drain,
	.checkpoint = perf_checkpoint,
	.stop = perf_stop,
	.deinit = perf_deinit,
};
