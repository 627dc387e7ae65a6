// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline.h"

/* Many scopes or threads get fewer buckets, since each bucket can hold something of each. */
#define MAX_CELLS 500000
#define LEAST_BUCKETS 100

struct builder {
	struct selection *selection;
	struct timeline *timelines;
	struct map bars; /* from a scope's place and a step to an index + 1 */
};

void timeline_for_each_part(const struct timeline *timeline, const struct slice *slice,
			    slice_visitor *visit, void *context)
{
	slice_for_each_part(slice, timeline->start, timeline->bucket_ns, timeline->start,
			    timeline->end, visit, context);
}

static void add_to_bucket(const struct slice *part, void *context)
{
	struct timeline *timeline = context;

	timeline->cpu_ns.at[part->quantum] += part->weight.cpu_ns;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	struct names *names = &builder->selection->names;
	u32 place = builder->selection->place[slice->account->label.scope] - 1;
	struct timeline *timeline = &builder->timelines[place];
	const struct step *step = names_step(names, slice->account);
	u64 key = (u64)place << 32 | (step - names->steps->all.at);
	u64 number = map_get(&builder->bars, key);

	if (!number) {
		u64 start = MIN(MAX(step->start, timeline->start), timeline->end);

		*vec_push(&timeline->bars) =
			(struct bar){ .step = step,
				      .start = start,
				      .end = MAX(MIN(step->end, timeline->end), start) };
		number = timeline->bars.count;
		map_set(&builder->bars, key, number);
	}
	weight_add(&timeline->bars.at[number - 1].weight, slice->weight);
	timeline_for_each_part(timeline, slice, add_to_bucket, timeline);
}

static int compare_bars(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(b->end, a->end) ?: COMPARE(a->step, b->step);
}

/* Each bar takes the first free lane. A tree of the lanes' earliest ends finds it. */
static void pack(struct timeline *timeline)
{
	size_t leaves = 1;
	auto_free u64 *ends = NULL;

	while (leaves < timeline->bars.count)
		leaves *= 2;
	ends = xcalloc_array(2 * leaves, sizeof(u64));
	vec_sort(&timeline->bars, compare_bars);
	vec_for_each(bar, &timeline->bars) {
		size_t at = 1;

		while (at < leaves)
			at = 2 * at + (ends[2 * at] > bar->start);
		bar->lane = at - leaves;
		timeline->nr_lanes = MAX(timeline->nr_lanes, bar->lane + 1);
		ends[at] = bar->end;
		while (at /= 2)
			ends[at] = MIN(ends[2 * at], ends[2 * at + 1]);
	}
}

/* 1, 2 or 5 milliseconds, times a power of ten. */
static u64 round_width(u64 least)
{
	u64 power = NS_PER_MS;

	while (power * 5 < least)
		power *= 10;
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : 5);
}

static void timeline_init(struct timeline *timeline, const struct selection *selection,
			  const struct scope *scope, u32 most_buckets)
{
	u64 start = MAX(scope->began, selection->from);
	u64 length = overlap(scope->began, scope_end(scope), selection->from, selection->to);
	u64 width = round_width(howmany(length, most_buckets));
	size_t count = MAX(howmany(length, width), 1);

	*timeline = (struct timeline){ scope, start, start + length, .bucket_ns = width };
	memset(vec_extend(&timeline->cpu_ns, count), 0, count * sizeof(u64));
}

/* The accounts are asked too, since in a damaged file they can claim more than the levels do. */
static u64 threads_at_once(const struct scope *scope)
{
	u64 claimed = MAX(scope->cpu_ns, scope->wall_ns) / MAX(scope->elapsed_ns, 1);

	return MAX(scope->levels.count, MIN(claimed, MAX_CELLS));
}

struct timeline *timelines_create(struct selection *selection, u32 most_buckets)
{
	struct builder builder = { selection,
				   xcalloc_array(selection->scopes.count, sizeof(struct timeline)),
				   {} };
	size_t threads = 1;

	for (u32 i = 0; i < selection->scopes.count; i++)
		threads += threads_at_once(selection_scope(selection, i));
	most_buckets = MIN(most_buckets, MAX(MAX_CELLS / threads, LEAST_BUCKETS));
	for (u32 i = 0; i < selection->scopes.count; i++)
		timeline_init(&builder.timelines[i], selection, selection_scope(selection, i),
			      most_buckets);
	selection_for_each_slice(selection, add_slice, &builder);
	for (u32 i = 0; i < selection->scopes.count; i++)
		pack(&builder.timelines[i]);
	map_deinit(&builder.bars);
	return builder.timelines;
}

void timelines_destroy(struct timeline *timelines, const struct selection *selection)
{
	for (u32 i = 0; i < selection->scopes.count; i++) {
		vec_deinit(&timelines[i].cpu_ns);
		vec_deinit(&timelines[i].bars);
	}
	free(timelines);
}

/* Samples place their time only roughly, so a bucket can get more than the scope ever had. */
double timeline_parallelism(const struct timeline *timeline, size_t bucket)
{
	u64 length = timeline_bucket_start(timeline, bucket + 1) -
		     timeline_bucket_start(timeline, bucket);

	return MIN(ratio(timeline->cpu_ns.at[bucket], length),
		   (double)(timeline->scope->levels.count - 1));
}
