// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/span_choice.h"
#include "analysis/spans/coverage.h"

/* Any thread may be the holder that a span waited for, if it waited for much of its time. */
static void cover(struct span_coverage *coverage, const struct span *span)
{
	*vec_push(&coverage->times) =
		(struct covered_time){ span->tid, span->began, span_end(span) };
	if (span->blocked_ns > span->length_ns / 10)
		*vec_push(&coverage->times) =
			(struct covered_time){ 0, span->began, span_end(span) };
}

static int compare_times(const void *left, const void *right)
{
	const struct covered_time *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->start, b->start);
}

static void merge_times(struct span_coverage *coverage)
{
	struct covered_time *all = coverage->times.at;
	size_t kept = 0;

	vec_sort(&coverage->times, compare_times);
	vec_for_each(time, &coverage->times) {
		if (kept && all[kept - 1].tid == time->tid && all[kept - 1].end >= time->start)
			all[kept - 1].end = MAX(all[kept - 1].end, time->end);
		else
			all[kept++] = *time;
	}
	coverage->times.count = kept;
}

bool span_coverage_has(const struct span_coverage *coverage, u32 tid, u64 start, u64 end)
{
	size_t past = vec_count_leading(time, &coverage->times,
					time->tid < tid || (time->tid == tid && time->end < start));

	return past < coverage->times.count && coverage->times.at[past].tid == tid &&
	       coverage->times.at[past].start <= end;
}

static bool keeps_wait(struct wait_sieve *sieve, const struct wait *wait)
{
	const struct span_coverage *coverage = container_of(sieve, struct span_coverage, sieve);

	return span_coverage_has(coverage, 0, wait->left, wait->resumed) ||
	       span_coverage_has(coverage, coverage->tids[wait->account], wait->left,
				 wait->resumed);
}

static bool keeps_share(struct wait_sieve *sieve, const struct delay_share *share)
{
	return span_coverage_has(container_of(sieve, struct span_coverage, sieve), share->tid,
				 share->resumed, share->resumed);
}

static void begin(struct span_coverage *coverage, const struct recording *rec)
{
	*coverage =
		(struct span_coverage){ { keeps_wait, keeps_share },
					.tids = xcalloc_array(rec->accounts.count, sizeof(u32)) };
	for (size_t i = 0; i < rec->accounts.count; i++)
		coverage->tids[i] = rec->accounts.at[i].label.tid;
}

static void cover_if_it_waited(const struct placed_span *placed, void *context)
{
	if (span_is_plain(placed->span) && (placed->span->blocked_ns || placed->span->runnable_ns))
		cover(context, placed->span);
}

void span_coverage_init_filtered(struct span_coverage *coverage, struct selection *selection)
{
	begin(coverage, selection->rec);
	span_choice_for_each(selection, cover_if_it_waited, coverage);
	merge_times(coverage);
}

void span_coverage_init(struct span_coverage *coverage, const struct span_report *report)
{
	begin(coverage, report->selection->rec);
	vec_for_each(summary, &report->summaries) {
		vec_for_each(member, &summary->members)
			cover(coverage, &member->span);
		vec_for_each(single, &summary->longest)
			cover(coverage, &single->span);
		vec_for_each(single, &summary->unfinished)
			cover(coverage, &single->span);
	}
	merge_times(coverage);
}

void span_coverage_deinit(struct span_coverage *coverage)
{
	vec_deinit(&coverage->times);
	free(coverage->tids);
}
