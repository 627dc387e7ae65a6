// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/segments.h"

struct builder {
	struct segments *segments;
	const struct stretch *stretch;
	double percent_limit;
	/* The short segments since the last long one, by step: two steps may take turns many times. */
	VEC(struct segment) pending;
	struct map pending_index;
};

static u64 length_of(const struct path_part *part)
{
	return part ? part->end - part->start : 0;
}

static bool are_alike(const struct path_part *a, const struct path_part *b)
{
	return a && b && a->cause == b->cause && a->object == b->object &&
	       !strcmp(a->syscall ?: "", b->syscall ?: "");
}

/* Unlike parts cancel each other, so any sort that has most of the time is left standing. */
static void vote(struct segment *sum, const struct segment *more)
{
	if (are_alike(sum->usual_block, more->usual_block)) {
		sum->usual_ns += more->usual_ns;
	} else if (more->usual_ns > sum->usual_ns) {
		sum->usual_block = more->usual_block;
		sum->usual_ns = more->usual_ns - sum->usual_ns;
	} else {
		sum->usual_ns -= more->usual_ns;
	}
}

const struct path_part *segment_usual_block(const struct segment *segment)
{
	return segment->usual_ns >= segment->ns[PATH_BLOCKED] / 4 ? segment->usual_block : NULL;
}

enum cause segment_main_cause(const struct segment *segment)
{
	enum cause most = 0;

	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		most = segment->blocked_ns[cause] > segment->blocked_ns[most] ? cause : most;
	return most;
}

static void segment_add(struct segment *sum, const struct segment *more,
			const struct stretch *stretch)
{
	u64 total = 0;

	for (int state = 0; state < NR_PATH_STATES; state++)
		total += sum->ns[state] += more->ns[state];
	sum->measure = measure_of_elapsed(stretch, total);
	if (sum->after.kind == AFTER_NOTHING)
		sum->after = more->after;
	if (length_of(more->longest_block) > length_of(sum->longest_block))
		sum->longest_block = more->longest_block;
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		sum->blocked_ns[cause] += more->blocked_ns[cause];
	vote(sum, more);
}

static void show(struct builder *builder, const struct segment *segment)
{
	struct segments *segments = builder->segments;
	struct segment *last =
		segments->shown.count ? &segments->shown.at[segments->shown.count - 1] : NULL;

	if (last && last->step == segment->step) {
		segment_add(last, segment, builder->stretch);
	} else if (segment->measure.latency >= builder->percent_limit) {
		u64 start = MAX(segment->start, last ? last->end : 0);

		last = vec_push(&segments->shown);
		*last = *segment;
		last->start = start;
	} else {
		segment_add(&segments->rest, segment, builder->stretch);
		return;
	}
	last->end = last->start + last->measure.cost.wall_ns;
}

static void flush(struct builder *builder)
{
	vec_for_each(segment, &builder->pending)
		show(builder, segment);
	builder->pending.count = 0;
	map_deinit(&builder->pending_index);
}

static void take(struct builder *builder, const struct segment *segment)
{
	u64 number = map_get(&builder->pending_index, segment->step);

	segment_add(&builder->segments->whole, segment, builder->stretch);
	if (segment->measure.latency >= builder->percent_limit) {
		flush(builder);
		show(builder, segment);
	} else if (number) {
		segment_add(&builder->pending.at[number - 1], segment, builder->stretch);
	} else {
		*vec_push(&builder->pending) = *segment;
		map_set(&builder->pending_index, segment->step, builder->pending.count);
	}
}

void segments_init(struct segments *segments, const struct paths *paths, u32 place,
		   double percent_limit)
{
	struct builder builder = { .segments = segments,
				   .stretch = &paths->selection->stretches[place],
				   .percent_limit = percent_limit };
	struct segment segment = {};

	*segments = (struct segments){};
	vec_for_each(part, &paths->scopes.at[place]) {
		struct segment piece = {
			.step = path_part_step(&paths->selection->names, part),
			.account = part->account,
			.start = part->start,
			.after = part->after,
			.longest_block = part->state == PATH_BLOCKED ? part : NULL,
		};

		if (segment.measure.cost.wall_ns && segment.step != piece.step) {
			take(&builder, &segment);
			segment = (struct segment){};
		}
		if (!segment.measure.cost.wall_ns)
			segment = piece;
		piece.ns[part->state] = length_of(part);
		piece.usual_block = piece.longest_block;
		piece.usual_ns = piece.blocked_ns[part->cause] = piece.ns[PATH_BLOCKED];
		segment_add(&segment, &piece, builder.stretch);
	}
	if (segment.measure.cost.wall_ns)
		take(&builder, &segment);
	flush(&builder);
	vec_deinit(&builder.pending);
}

/* A segment's duration is its wall time. */
static u64 rank_of(struct order order, const struct segment *segment)
{
	struct runs runs = { 1, 0, segment->start, .duration_ns = segment->measure.cost.wall_ns };

	return order_rank(order, &segment->measure, &runs);
}

static int compare_segments(const void *left, const void *right, void *context)
{
	const struct segment *a = left, *b = right;
	const struct order *order = context;

	return COMPARE(rank_of(*order, b), rank_of(*order, a)) ?: COMPARE(a->start, b->start);
}

void segments_sort(struct segments *segments, struct order order)
{
	if (segments->shown.count)
		qsort_r(segments->shown.at, segments->shown.count, sizeof(struct segment),
			compare_segments, &order);
}

void segments_deinit(struct segments *segments)
{
	vec_deinit(&segments->shown);
}
