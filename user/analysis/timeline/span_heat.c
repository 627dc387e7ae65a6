// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/span_heat.h"

#define MAX_COLUMNS 500
#define MAX_COLUMNS_IN_ALL 4000
#define LEAST_COLUMNS 10

struct builder {
	const struct span_report *report;
	struct span_heat *heats;
	u64_vec starts; /* of the histogram's buckets */
};

static struct span_heat *heat_of(const struct builder *builder, u32 place, u32 kind)
{
	return &builder->heats[span_groups_find(&builder->report->groups, place, kind) - 1];
}

static u64 *row_of(const struct builder *builder, struct span_heat *heat, u64 length_ns)
{
	u64_vec *row =
		&heat->counts[vec_count_leading(start, &builder->starts, *start <= length_ns) - 1];

	return vec_reach(row, heat->nr_columns - 1);
}

static u64 offset_of(const struct builder *builder, u32 place, u64 time)
{
	return time - MIN(builder->report->selection->stretches[place].start, time);
}

static u32 column_at(const struct span_heat *heat, u64 offset)
{
	return MIN(offset / heat->column_ns, heat->nr_columns - 1);
}

static void add_span(const struct placed_span *placed, void *context)
{
	const struct span *span = placed->span;
	struct span_heat *heat;
	u32 column;

	if (!placed->began_inside || !span_is_plain(span))
		return;
	heat = heat_of(context, placed->place, span->kind);
	column = column_at(heat, offset_of(context, placed->place, span->began));
	row_of(context, heat, span->length_ns)[column]++;
}

static void add_count(const struct span_count *count, u32 place, void *context)
{
	struct span_heat *heat = heat_of(context, place, count->kind);
	u64 from = offset_of(context, place, count->from), given = 0;
	u64 until = MAX(offset_of(context, place, count->until), from + 1);
	u64 *row = row_of(context, heat, count->length_ns);
	u32 last = column_at(heat, until - 1);
	/* Without this, the odd ones would all fall at the end of their time. */
	u64 phase = map_mix(count->length_ns ^ from) % (until - from);

	for (u32 column = column_at(heat, from); column < last; column++) {
		unsigned __int128 passed = (column + 1) * heat->column_ns - from;
		u64 so_far = (passed * count->count + phase) / (until - from);

		row[column] += so_far - given;
		given = so_far;
	}
	row[last] += count->count - given;
}

struct span_heat *span_heats_create(const struct span_report *report,
				    const struct timelines *timelines)
{
	size_t count = report->summaries.count;
	size_t most = MIN(MAX(MAX_COLUMNS_IN_ALL / MAX(count, 1), LEAST_COLUMNS), MAX_COLUMNS);
	struct builder builder = { report,
				   .heats = xcalloc_array(count, sizeof(struct span_heat)) };

	for (u32 bucket = 0; bucket < NR_SPAN_BUCKETS; bucket++)
		*vec_push(&builder.starts) = span_bucket_start(bucket);
	for (size_t i = 0; i < count; i++) {
		const struct timeline *timeline = &timelines->at[report->groups.all.at[i].place];
		size_t buckets = howmany(timeline->cpu_ns.count, most);

		builder.heats[i].column_ns = buckets * timeline->bucket_ns;
		builder.heats[i].nr_columns = howmany(timeline->cpu_ns.count, buckets);
	}
	span_source_for_each(report->selection, add_span, add_count, &builder);
	vec_deinit(&builder.starts);
	return builder.heats;
}

void span_heats_destroy(struct span_heat *heats, const struct span_report *report)
{
	for (size_t i = 0; i < report->summaries.count; i++)
		for (u32 bucket = 0; bucket < NR_SPAN_BUCKETS; bucket++)
			vec_deinit(&heats[i].counts[bucket]);
	free(heats);
}
