// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/members.h"

/* Of all the scopes and names together, as each of: the slowest, other slow ones, typical ones. */
#define MAX_MEMBERS 10000
#define LEAST_MEMBERS 100 /* for one of them */
#define LEAST_TYPICAL 5
#define MAX_UNFINISHED 3
/* A count's length is right to within 1%. */
#define COUNT_TOLERANCE 50

struct group_chooser {
	struct length_cut slow;
	struct length_cut certain; /* the slowest, of which none is passed over */
	struct length_cut listed;
	u64 nr_slow;
	u64 typical_from_ns;
	u64 typical_to_ns;
	u32 slow_stride;
	u32 typical_stride;
};

struct chooser {
	struct span_report *report;
	struct group_chooser *groups;
};

/*
 * A rarer cause can hide just below the slowest 1%, so up to 5% are taken if they are far from the
 * median, and not far from the p99.
 */
static u64 count_slow(const struct span_summary *summary, const struct span_filter *filter)
{
	const struct lengths *lengths = &summary->group->lengths;
	u64 floor = MAX(10 * summary->percentiles[SPAN_P50], summary->percentiles[SPAN_P99] / 4);

	if (span_filter_ranks(filter))
		return span_group_nr_slowest(summary->group, filter);
	return MAX(howmany(lengths->count, 100),
		   MIN(lengths_count_above(lengths, floor), lengths->count / 20));
}

static struct group_chooser plan(const struct span_summary *summary,
				 const struct span_filter *filter, u64 most, u64 nr_longest)
{
	const struct span_group *group = summary->group;
	u64 nr_slow = count_slow(summary, filter), nr_certain = MIN(nr_slow, most);
	u64 nr_kept = group->whole.count - group->nr_counted;
	u64 from = lengths_permille(&group->lengths, 250);
	u64 to = lengths_permille(&group->lengths, 750);

	return (struct group_chooser){
		.slow = lengths_cut(&group->lengths, nr_slow),
		.certain = lengths_cut(&group->lengths, nr_certain),
		.listed = lengths_cut(&group->lengths, nr_longest),
		.nr_slow = nr_slow,
		.typical_from_ns = from - (group->nr_counted ? from / COUNT_TOLERANCE : 0),
		.typical_to_ns = to + (group->nr_counted ? to / COUNT_TOLERANCE : 0),
		.slow_stride = MIN(nr_slow - nr_certain, nr_kept) / most + 1,
		.typical_stride =
			MIN(nr_kept + group->nr_examples / 2, group->whole.count / 2) / most + 1,
	};
}

/* Every so many would fall in step with work that repeats. */
static bool is_drawn(const struct span *span, u32 stride)
{
	return map_mix(span->began ^ span->tid) % stride == 0;
}

static int longest_first(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return COMPARE(b->length_ns, a->length_ns) ?:
		       COMPARE(a->began, b->began) ?:
						     COMPARE(a->tid, b->tid);
}

static void list_span(single_span_vec *list, const struct placed_span *placed)
{
	*vec_push(list) =
		(struct single_span){ *placed->span,
				      .comm = placed->account ? placed->account->label.comm : 0 };
}

static void take_whole(struct span_summary *summary, struct group_chooser *group,
		       const struct placed_span *placed)
{
	const struct span *span = placed->span;
	struct span_member member = { .span = *span };
	bool is_plain = span_is_plain(span);

	if (is_plain && length_cut_takes(&group->listed, span->length_ns))
		list_span(&summary->longest, placed);
	if (is_plain && length_cut_takes(&group->slow, span->length_ns)) {
		span_times_add(&summary->slow, span);
		summary->slow_from_ns = MIN(summary->slow_from_ns ?: ~0ULL, span->length_ns);
		if (length_cut_takes(&group->certain, span->length_ns))
			member.nr_slow = 1;
		else if (is_drawn(span, group->slow_stride))
			member.nr_slow = group->slow_stride;
	} else if (span->length_ns >= group->typical_from_ns &&
		   span->length_ns <= group->typical_to_ns &&
		   is_drawn(span, group->typical_stride)) {
		span_times_add(&summary->typical, span);
		member.is_typical = true;
	}
	if (member.nr_slow || member.is_typical)
		*vec_push(&summary->members) = member;
}

static void take_span(const struct placed_span *placed, void *context)
{
	const struct chooser *chooser = context;
	const struct span *span = placed->span;
	struct span_summary *summary;
	u32 index;

	if (!placed->began_inside)
		return;
	index = span_groups_find(&chooser->report->groups, placed->place, span->kind) - 1;
	summary = &chooser->report->summaries.at[index];
	if (!(span->flags & SPAN_PARTIAL)) {
		take_whole(summary, &chooser->groups[index], placed);
	} else if ((span->flags & SPAN_PARTIAL) == WPLAT_SPAN_OPEN_AT_STOP &&
		   span->length_ns > summary->percentiles[SPAN_P99]) {
		list_span(&summary->unfinished, placed);
		vec_sort(&summary->unfinished, longest_first);
		summary->unfinished.count = MIN(summary->unfinished.count, MAX_UNFINISHED);
	}
}

static enum span_verdict verdict_on(const struct span_summary *summary)
{
	u64 typical_ns = span_times_average(summary->typical).length_ns;

	if (summary->nr_slow_counted && !summary->slow.count)
		return SPANS_NOT_KEPT;
	if (summary->typical.count < LEAST_TYPICAL || !summary->slow.count)
		return SPANS_TOO_FEW;
	return span_stands_out(span_times_average(summary->slow).length_ns, typical_ns) ?
		       SPANS_COMPARED :
		       SPANS_ALIKE;
}

void span_members_choose(struct span_report *report, size_t nr_longest)
{
	size_t count = report->summaries.count;
	auto_free struct group_chooser *groups = xcalloc_array(count, sizeof(*groups));

	for (size_t i = 0; i < count; i++) {
		groups[i] = plan(&report->summaries.at[i], &report->selection->filter->spans,
				 MAX(MAX_MEMBERS / count, LEAST_MEMBERS), nr_longest);
		lengths_deinit(&report->groups.all.at[i].lengths);
	}
	span_source_for_each(report->selection, take_span, NULL,
			     &(struct chooser){ report, groups });
	for (size_t i = 0; i < count; i++) {
		struct span_summary *summary = &report->summaries.at[i];

		summary->nr_slow_counted =
			groups[i].nr_slow - MIN(groups[i].nr_slow, summary->slow.count);
		summary->verdict = verdict_on(summary);
		vec_sort(&summary->longest, longest_first);
	}
}
