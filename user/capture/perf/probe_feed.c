// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/probe_feed.h"

bool probe_feed_peek(struct source *source, u64 *time)
{
	const struct perf_event_header *header =
		perf_ring_peek(&container_of(source, struct probe_ring, source)->perf);

	if (header)
		*time = probe_record_time(header);
	return header;
}

static void take_hit(struct probe_feed *feed, const struct probe_ring *ring,
		     const struct perf_event_header *header)
{
	struct perf_record hit = { .cpu = ring->cpu };
	const struct probe_place *place = probe_events_parse(&feed->events, header, &hit);

	if (place && !span_tracker_hit(feed->spans, place, &hit) && !place->in_kernel)
		feed->foreign_hits++;
}

static void take_loss(struct probe_feed *feed, struct probe_ring *ring,
		      const struct perf_event_header *header)
{
	struct cursor body = cursor_over(header + 1, header->size - sizeof(*header));
	u64 count;

	cursor_u64(&body);
	count = cursor_u64(&body);
	ring->nr_lost += count;
	span_tracker_count_lost_hits(feed->spans, count);
	span_tracker_begin_loss(feed->spans, probe_record_time(header));
}

/* As in losses.c, the kernel tells of a loss only when it is over, so this looks ahead. */
static void find_loss(struct probe_feed *feed, struct probe_ring *ring)
{
	const struct perf_event_header *next = perf_ring_peek(&ring->perf);

	if (next && next->type == PERF_RECORD_LOST)
		span_tracker_begin_loss(feed->spans, probe_record_time(next));
	else if (!next && perf_ring_was_full(&ring->perf) &&
		 probe_ring_read_lost(&feed->events, ring) > ring->nr_lost)
		span_tracker_begin_loss(feed->spans, clock_now());
}

void probe_feed_take(struct probe_feed *feed, struct source *source)
{
	struct probe_ring *ring = container_of(source, struct probe_ring, source);
	const struct perf_event_header *header = perf_ring_peek(&ring->perf);

	if (header->type == PERF_RECORD_SAMPLE)
		take_hit(feed, ring, header);
	else if (header->type == PERF_RECORD_LOST)
		take_loss(feed, ring, header);
	perf_ring_consume(&ring->perf, header);
	find_loss(feed, ring);
}

void probe_feed_finish(struct probe_feed *feed)
{
	vec_for_each(ring, &feed->events.rings) {
		u64 nr_lost = probe_ring_read_lost(&feed->events, ring);

		if (nr_lost != ~0ULL && nr_lost > ring->nr_lost)
			span_tracker_count_lost_hits(feed->spans, nr_lost - ring->nr_lost);
	}
}
