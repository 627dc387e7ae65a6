// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/query/span_groups.h"

static u64 key_of(u32 place, u32 kind)
{
	return (u64)place << 32 | kind;
}

u32 span_groups_find(const struct span_groups *groups, u32 place, u32 kind)
{
	return map_get(&groups->index, key_of(place, kind));
}

static struct span_group *group_for(struct span_groups *groups, u32 place, u32 kind)
{
	u32 number = span_groups_find(groups, place, kind);

	if (!number) {
		*vec_push(&groups->all) = (struct span_group){ place, .kind = kind };
		number = groups->all.count;
		map_set(&groups->index, key_of(place, kind), number);
	}
	return &groups->all.at[number - 1];
}

static void add_span(const struct placed_span *placed, void *context)
{
	const struct span *span = placed->span;
	struct span_group *group;

	if (!placed->began_inside)
		return;
	group = group_for(context, placed->place, span->kind);
	if (span->flags & SPAN_PARTIAL) {
		group->nr_partial++;
		group->nr_marked[__builtin_ctz(span->flags)]++;
	} else if (span->flags & SPAN_EXAMPLE) {
		group->nr_examples++;
	} else {
		span_times_add(&group->whole, span);
		lengths_add(&group->lengths, span->length_ns, 1);
		for (int mark = 0; span->flags && mark < NR_SPAN_MARKS; mark++)
			group->nr_marked[mark] += span->flags >> mark & 1;
	}
}

static void add_count(const struct span_count *count, u32 place, void *context)
{
	struct span_group *group = group_for(context, place, count->kind);

	group->nr_counted += count->count;
	group->whole.count += count->count;
	group->whole.length_ns += count->running_ns + count->runnable_ns + count->blocked_ns;
	group->whole.running_ns += count->running_ns;
	group->whole.runnable_ns += count->runnable_ns;
	group->whole.blocked_ns += count->blocked_ns;
	lengths_add(&group->lengths, count->length_ns, count->count);
}

static int compare_groups(const void *left, const void *right)
{
	const struct span_group *a = left, *b = right;

	return COMPARE(a->place, b->place) ?: COMPARE(a->kind, b->kind);
}

void span_groups_init(struct span_groups *groups, struct selection *selection)
{
	*groups = (struct span_groups){};
	span_source_for_each(selection, add_span, add_count, groups);
	vec_sort(&groups->all, compare_groups);
	vec_for_each(group, &groups->all)
		map_set(&groups->index, key_of(group->place, group->kind),
			group - groups->all.at + 1);
}

void span_groups_deinit(struct span_groups *groups)
{
	vec_for_each(group, &groups->all)
		lengths_deinit(&group->lengths);
	vec_deinit(&groups->all);
	map_deinit(&groups->index);
}

/* A part of a span counts as one. */
u64 span_group_nr_slowest(const struct span_group *group, const struct span_filter *filter)
{
	const u64 all = 100 * NS_PER_S;
	u64 count = group->whole.count, wanted = llround(filter->slowest_percent * NS_PER_S);

	if (filter->slowest_count)
		return MIN(filter->slowest_count, count);
	return count - scale(count, all - wanted, all);
}
