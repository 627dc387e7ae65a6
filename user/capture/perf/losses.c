// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/losses.h"

static bool tells_who_runs(const struct event_ring *ring)
{
	return ring->kind == RING_TASKS || ring->attr->context_switch;
}

static void end_loss(struct perf_losses *losses, struct perf_cpu *cpu, u64 time)
{
	sched_tracker_end_loss(&losses->feed->tracker, time, cpu->number);
	cpu->lost_until = 0;
}

void perf_losses_before_record(struct perf_losses *losses, struct event_ring *ring)
{
	const struct perf_record *record = &ring->next;
	struct cursor body = record->body;
	struct perf_cpu *cpu = ring->cpu;

	if (cpu->lost_until && record->time >= cpu->lost_until) {
		end_loss(losses, cpu, record->time);
		perf_feed_observe(losses->feed, record);
	}
	if (record->header->type != PERF_RECORD_LOST)
		return;
	cursor_u64(&body);
	ring->nr_lost += cursor_u64(&body);
	losses->missed_mappings |= ring->attr->mmap;
	if (ring->kind == RING_SAMPLES && !tells_who_runs(ring))
		sched_tracker_lose_samples(&losses->feed->tracker, record->time, cpu->number);
}

/*
 * The kernel tells of a loss when it is over, with the next record, and there may never be one.
 * The threads must be stopped where it began, so we look ahead from the record just consumed.
 */
void perf_losses_after_record(struct perf_losses *losses, struct event_ring *ring)
{
	const struct perf_event_header *header;
	u64 began = ring->next.time, until;

	if (!tells_who_runs(ring))
		return;
	header = perf_ring_peek(&ring->perf);
	if (header && header->type == PERF_RECORD_LOST) {
		event_ring_peek(ring);
		until = ring->next.time;
	} else if (!header && perf_ring_was_full(&ring->perf) &&
		   event_ring_read_counts(ring).nr_lost > ring->nr_lost) {
		until = losses->all_room_at = clock_now();
		perf_cpu_set_probe(ring->cpu, !losses->events->disabled);
	} else {
		return;
	}
	ring->cpu->lost_until = MAX(ring->cpu->lost_until, until);
	sched_tracker_begin_loss(&losses->feed->tracker, began, ring->cpu->number);
}

/* A command's thread that was running would soon be sampled, so a silent CPU has none of them. */
u64 perf_losses_silent_end(const struct perf_losses *losses, u64 horizon)
{
	const struct capture_options *options = losses->events->options;

	if (losses->all_room_at > horizon || losses->events->cpu_wide ||
	    !options_take_samples(options) || !event_is_clock(&options->event))
		return 0;
	return losses->all_room_at;
}

void perf_losses_end_silent(struct perf_losses *losses, u64 time)
{
	vec_for_each(cpu, &losses->events->cpus)
		if (cpu->lost_until && cpu->lost_until <= time)
			end_loss(losses, cpu, time);
	if (losses->all_room_at == time)
		losses->all_room_at = 0;
}

static void add_untold_losses(const struct perf_events *events, byte_vec *batch)
{
	vec_for_each(ring, &events->rings) {
		u64 nr_lost = event_ring_read_counts(ring).nr_lost;

		if (!ring_has_details(ring->kind) && nr_lost != ~0ULL && nr_lost > ring->nr_lost)
			batch_add_loss(batch, LOSS_PERF, nr_lost - ring->nr_lost);
	}
}

void perf_losses_checkpoint(struct perf_losses *losses, byte_vec *batch)
{
	struct perf_feed *feed = losses->feed;

	if (feed->tracker.ledgers.peak_lossy_cpus)
		feed->tracker.ledgers.measured_cpu_ns = perf_events_cpu_ns(losses->events);
	if (losses->missed_mappings)
		map_for_each(slot, &feed->tracker.table.processes)
			sideband_scan(&feed->sideband, slot->key, batch);
	losses->missed_mappings = false;
	if (losses->events->disabled)
		add_untold_losses(losses->events, batch);
}
