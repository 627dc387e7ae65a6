// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/facts.h"
#include "analysis/timeline/timeline.h"

/* Many scopes or threads get fewer buckets, since each bucket can hold something of each. */
#define MAX_CELLS 500000
#define LEAST_BUCKETS 100

static u64 bar_key(const struct timelines *timelines, u32 place, const struct step *step)
{
	return (u64)place << 32 | (step - names_steps(&timelines->selection->names)->all.at);
}

u32 timelines_metrics(const struct recording *rec)
{
	return metrics_recorded(METRICS_OF_TIME, rec) |
	       (facts_event_is_no_clock(rec) ? METRIC_BIT(METRIC_SAMPLES) : 0);
}

u32 timelines_bar_of_step(const struct timelines *timelines, u32 place, const struct step *step)
{
	return map_get(&timelines->bars, bar_key(timelines, place, step));
}

u32 timelines_bar_of(const struct timelines *timelines, u32 place, const struct account *account)
{
	return timelines_bar_of_step(timelines, place,
				     names_step(&timelines->selection->names, account));
}

static void add_cell(struct timelines *timelines, u32 row)
{
	const struct sample_labels *labels = table_labels(&timelines->cells, row);
	const struct step *step = names_step(&timelines->selection->names, labels->account);
	struct timeline *timeline = &timelines->at[labels->place];
	struct costs costs = table_costs(&timelines->cells, row);
	u32 number = timelines_bar_of(timelines, labels->place, labels->account);

	if (!number) {
		u64 start = MIN(MAX(step->start, timeline->start), timeline->end);

		*vec_push(&timeline->bars) =
			(struct bar){ .step = step,
				      .start = start,
				      .end = MAX(MIN(step->end, timeline->end), start) };
		number = timeline->bars.count;
		map_set(&timelines->bars, bar_key(timelines, labels->place, step), number);
	}
	costs_add(&timeline->bars.at[number - 1].cost, &costs);
	if (!labels->reach)
		timeline->cpu_ns.at[labels->bucket] += costs.cpu_ns;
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

static void timeline_init(struct timelines *timelines, u32 place)
{
	const struct stretch *stretch = &timelines->selection->stretches[place];
	struct timeline *timeline = &timelines->at[place];
	size_t count = MAX(howmany(stretch->elapsed_ns, timelines->grid.widths[place]), 1);

	*timeline = (struct timeline){ selection_scope(timelines->selection, place), stretch->start,
				       stretch->start + stretch->elapsed_ns,
				       .bucket_ns = timelines->grid.widths[place] };
	vec_reach(&timeline->cpu_ns, count - 1);
}

/* The accounts are asked too, since in a damaged file they can claim more than the levels do. */
static u64 threads_at_once(const struct scope *scope)
{
	u64 claimed = MAX(scope->cpu_ns, scope->wall_ns) / MAX(scope->elapsed_ns, 1);

	return MAX(scope->levels.count, MIN(claimed, MAX_CELLS));
}

void timelines_init(struct timelines *timelines, struct selection *selection, u32 most_buckets)
{
	struct query query = { SOURCE_ON_CPU,
			       { { KEY_TIME, KEY_REACH, KEY_RUN, KEY_COMM }, 4 },
			       .metrics = timelines_metrics(selection->rec) };
	size_t threads = 1, count = selection->scopes.count;

	*timelines = (struct timelines){ selection, xcalloc_array(count, sizeof(struct timeline)),
					 .grid.widths = xcalloc_array(count, sizeof(u64)),
					 .gaps = gaps_create(selection_stalls(selection)) };
	for (u32 place = 0; place < count; place++)
		threads += threads_at_once(selection_scope(selection, place));
	most_buckets = MIN(most_buckets, MAX(MAX_CELLS / threads, LEAST_BUCKETS));
	for (u32 place = 0; place < count; place++) {
		timelines->grid.widths[place] =
			round_width(howmany(selection->stretches[place].elapsed_ns, most_buckets));
		timeline_init(timelines, place);
	}
	query.grid = timelines->grid;
	table_init_from(&timelines->cells, selection, &query);
	for (u32 row = 0; row < timelines->cells.rows.count; row++)
		if (table_labels(&timelines->cells, row)->account)
			add_cell(timelines, row);
	for (u32 place = 0; place < count; place++) {
		pack(&timelines->at[place]);
		vec_for_each(bar, &timelines->at[place].bars)
			map_set(&timelines->bars, bar_key(timelines, place, bar->step),
				bar - timelines->at[place].bars.at + 1);
	}
}

void timelines_deinit(struct timelines *timelines)
{
	for (u32 place = 0; place < timelines->selection->scopes.count; place++) {
		vec_deinit(&timelines->at[place].cpu_ns);
		vec_deinit(&timelines->at[place].bars);
	}
	free(timelines->at);
	free(timelines->grid.widths);
	table_deinit(&timelines->cells);
	map_deinit(&timelines->bars);
	gaps_destroy(timelines->gaps, timelines->selection->rec);
}

u64 timeline_known_idle(const struct timeline *timeline, struct run_clock clock, size_t bucket)
{
	u64 from = timeline_bucket_start(timeline, bucket),
	    to = timeline_bucket_start(timeline, bucket + 1);

	return to - from - run_clock_between(clock, from, to);
}

/* Samples place their time only roughly, so a bucket can get more than the scope ever had. */
double timeline_parallelism(const struct timeline *timeline, size_t bucket)
{
	u64 length = timeline_bucket_start(timeline, bucket + 1) -
		     timeline_bucket_start(timeline, bucket);

	return MIN(ratio(timeline->cpu_ns.at[bucket], length),
		   (double)(timeline->scope->levels.count - 1));
}
