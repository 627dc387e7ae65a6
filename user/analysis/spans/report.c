// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/report.h"

const struct percentile_info span_percentiles[NR_SPAN_PERCENTILES] = {
	[SPAN_P50] = { "p50", "p50_ns", 500 },	[SPAN_P90] = { "p90", "p90_ns", 900 },
	[SPAN_P99] = { "p99", "p99_ns", 990 },	[SPAN_P999] = { "p99.9", "p999_ns", 999 },
	[SPAN_MAX] = { "max", "max_ns", 1000 },
};

u64 span_bucket_start(u32 bucket)
{
	static const u64 first[] = { 0, 1, 2, 5 };

	return bucket < ARRAY_SIZE(first) ? first[bucket] : 10 * span_bucket_start(bucket - 3);
}

struct histogram {
	u64 at[NR_SPAN_BUCKETS]; /* where each bucket starts */
	size_t count;
	u64 *buckets;
};

static void add_to_bucket(u64 ns, u64 count, void *context)
{
	const struct histogram *histogram = context;

	histogram->buckets[vec_count_leading(start, histogram, *start <= ns) - 1] += count;
}

void span_report_init(struct span_report *report, struct selection *selection)
{
	struct histogram histogram = { .count = NR_SPAN_BUCKETS };

	*report = (struct span_report){ .selection = selection };
	for (u32 bucket = 0; bucket < NR_SPAN_BUCKETS; bucket++)
		histogram.at[bucket] = span_bucket_start(bucket);
	span_groups_init(&report->groups, selection);
	vec_for_each(group, &report->groups.all) {
		struct span_summary *summary = vec_push(&report->summaries);

		*summary = (struct span_summary){
			group,
			.per_second =
				NS_PER_S * ratio(group->whole.count,
						 selection->stretches[group->place].elapsed_ns),
		};
		for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
			summary->percentiles[i] =
				lengths_permille(&group->lengths, span_percentiles[i].permille);
		histogram.buckets = summary->buckets;
		lengths_for_each(&group->lengths, add_to_bucket, &histogram);
	}
}

void span_report_deinit(struct span_report *report)
{
	vec_for_each(summary, &report->summaries) {
		vec_deinit(&summary->members);
		vec_deinit(&summary->longest);
		vec_deinit(&summary->unfinished);
		vec_deinit(&summary->causes);
	}
	vec_deinit(&report->summaries);
	span_groups_deinit(&report->groups);
}
