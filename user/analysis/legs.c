// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/legs.h"

struct builder {
	struct legs *legs;
	const struct scope *scope;
	double percent_limit;
	/* The short legs since the last long one, by step: two steps may take turns many times. */
	VEC(struct leg) pending;
	struct map pending_index;
};

static u64 length_of(const struct path_part *part)
{
	return part ? part->end - part->start : 0;
}

static void leg_add(struct leg *sum, const struct leg *more, const struct scope *scope)
{
	u64 total = 0;

	for (int state = 0; state < NR_PATH_STATES; state++)
		total += sum->ns[state] += more->ns[state];
	sum->measure = measure_of_elapsed(scope, total);
	if (length_of(more->longest_block) > length_of(sum->longest_block))
		sum->longest_block = more->longest_block;
}

static void show(struct builder *builder, const struct leg *leg)
{
	struct legs *legs = builder->legs;
	struct leg *last = legs->shown.count ? &legs->shown.at[legs->shown.count - 1] : NULL;

	if (last && last->step == leg->step) {
		leg_add(last, leg, builder->scope);
	} else if (leg->measure.latency >= builder->percent_limit) {
		u64 start = MAX(leg->start, last ? last->end : 0);

		last = vec_push(&legs->shown);
		*last = *leg;
		last->start = start;
	} else {
		leg_add(&legs->rest, leg, builder->scope);
		return;
	}
	last->end = last->start + last->measure.weight.wall_ns;
}

static void flush(struct builder *builder)
{
	vec_for_each(leg, &builder->pending)
		show(builder, leg);
	builder->pending.count = 0;
	map_deinit(&builder->pending_index);
}

static void take(struct builder *builder, const struct leg *leg)
{
	u64 number = map_get(&builder->pending_index, leg->step);

	leg_add(&builder->legs->whole, leg, builder->scope);
	if (leg->measure.latency >= builder->percent_limit) {
		flush(builder);
		show(builder, leg);
	} else if (number) {
		leg_add(&builder->pending.at[number - 1], leg, builder->scope);
	} else {
		*vec_push(&builder->pending) = *leg;
		map_set(&builder->pending_index, leg->step, builder->pending.count);
	}
}

void legs_init(struct legs *legs, const struct paths *paths, u32 place, double percent_limit)
{
	struct builder builder = { .legs = legs,
				   .scope = selection_scope(paths->selection, place),
				   .percent_limit = percent_limit };
	struct leg leg = {};

	*legs = (struct legs){};
	vec_for_each(part, &paths->scopes.at[place]) {
		struct leg piece = {
			.step = path_part_step(&paths->selection->names, part),
			.start = part->start,
			.longest_block = part->state == PATH_BLOCKED ? part : NULL,
		};

		if (leg.measure.weight.wall_ns && leg.step != piece.step) {
			take(&builder, &leg);
			leg = (struct leg){};
		}
		if (!leg.measure.weight.wall_ns)
			leg = piece;
		piece.ns[part->state] = length_of(part);
		leg_add(&leg, &piece, builder.scope);
	}
	if (leg.measure.weight.wall_ns)
		take(&builder, &leg);
	flush(&builder);
	vec_deinit(&builder.pending);
}

void legs_deinit(struct legs *legs)
{
	vec_deinit(&legs->shown);
}
