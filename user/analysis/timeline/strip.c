// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/strip.h"

struct scope_history {
	u32 peak;
	float columns[STRIP_MAX_COLUMNS]; /* a ring */
};

static u32 peak_of(const struct scope *scope)
{
	u32 peak = scope->levels.count - 1;

	while (peak && !scope->levels.at[peak])
		peak--;
	return MAX(peak, 1);
}

void strip_of_timeline(struct strip *strip, const struct timeline *timeline, u64 began, u32 width)
{
	u64 length = timeline->end - timeline->start;

	*strip = (struct strip){ .count = length ? MIN(width, STRIP_MAX_COLUMNS) : 0,
				 .peak = peak_of(timeline->scope),
				 .from_ns = timeline->start - began,
				 .to_ns = timeline->end - began };
	for (u32 i = 0; i < strip->count; i++) {
		u64 from = timeline->start + scale(length, i, strip->count);
		u64 to = timeline->start + scale(length, i + 1, strip->count);
		double sum = 0;

		for (size_t bucket = (from - timeline->start) / timeline->bucket_ns;
		     timeline_bucket_start(timeline, bucket) < to; bucket++)
			sum += timeline_parallelism(timeline, bucket) *
			       ratio(overlap(timeline_bucket_start(timeline, bucket),
					     timeline_bucket_start(timeline, bucket + 1), from, to),
				     to - from);
		strip->columns[i] = (float)sum;
	}
}

static struct scope_history **find_history(const struct strip_history *history, const char *scope)
{
	for (u32 i = 0; i < history->scopes.count; i++)
		if (!strcmp(interner_get(&history->names, i), scope))
			return &history->scopes.at[i];
	return NULL;
}

void strip_of_history(struct strip *strip, const struct strip_history *history, const char *scope,
		      u32 width)
{
	struct scope_history **slot = find_history(history, scope), *past = slot ? *slot : NULL;
	u32 count = MIN(MIN(width, STRIP_MAX_COLUMNS), history->count);
	u64 first = history->count - count;

	*strip = (struct strip){
		.count = count,
		.peak = past ? past->peak : 1,
		.from_ns = history->ends[first % ARRAY_SIZE(history->ends)],
		.to_ns = history->ends[history->count % ARRAY_SIZE(history->ends)],
	};
	for (u32 i = 0; past && i < count; i++)
		strip->columns[i] = past->columns[(first + i) % STRIP_MAX_COLUMNS];
}

u32 strip_height(const struct strip *strip, u32 column, u32 steps)
{
	double height = (double)strip->columns[column] / strip->peak * steps;

	return height > 0 ? MIN(MAX((u32)(height + 0.5), 1), steps) : 0;
}

bool strip_is_selected(const struct strip *strip, u32 column, const range_vec *ranges)
{
	return !ranges->count || ranges_contain(ranges, (u32)(strip->columns[column] + 0.5));
}

static struct scope_history **slot_for(struct strip_history *history, const char *name)
{
	u32 index = interner_add_text(&history->names, name);

	if (index == history->scopes.count)
		*vec_push(&history->scopes) = NULL;
	return &history->scopes.at[index];
}

void strip_history_add(struct strip_history *history, const struct recording *rec)
{
	struct strip_history old = *history;

	history->names = (struct interner){};
	memset(&history->scopes, 0, sizeof(history->scopes));
	vec_for_each(scope, &rec->scopes) {
		const char *name = recording_string(rec, scope->name);
		struct scope_history **before = slot_for(&old, name),
				     **now = slot_for(history, name);

		if (!*now) {
			*now = *before ?: scope->cpu_ns ? xnew(struct scope_history) : NULL;
			*before = NULL;
		}
		if (!*now)
			continue;
		(*now)->peak = MAX((*now)->peak, peak_of(scope));
		(*now)->columns[history->count % STRIP_MAX_COLUMNS] =
			(float)ratio(scope->cpu_ns, scope->elapsed_ns);
	}
	strip_history_deinit(&old);
	if (!history->count++)
		history->began = rec->began;
	history->ends[history->count % ARRAY_SIZE(history->ends)] = rec->ended - history->began;
}

void strip_history_deinit(struct strip_history *history)
{
	vec_for_each(past, &history->scopes)
		free(*past);
	vec_deinit(&history->scopes);
	interner_deinit(&history->names);
}
