// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "capture/recorder/short_spans.h"

#define BUCKETS_PER_DOUBLING 70 /* 1.01 to this power is just over 2 */
#define EXAMPLES_PER_S 32
#define MAX_CANDIDATES 256

static void count(struct short_spans *shorts, const struct span *span)
{
	u32 bucket = (u32)(log2((double)span->length_ns + 1) * BUCKETS_PER_DOUBLING);
	u64 key = (u64)span->scope << 32 | bucket, place = map_get(&shorts->places, key);
	struct span_count *entry;

	if (!place) {
		*vec_push(&shorts->counts) =
			(struct span_count){ .scope = span->scope, .kind = span->kind };
		place = shorts->counts.count;
		map_set(&shorts->places, key, place);
	}
	entry = &shorts->counts.at[place - 1];
	entry->count++;
	entry->length_ns += span->length_ns;
	entry->running_ns += span->running_ns;
	entry->runnable_ns += span->runnable_ns;
	entry->blocked_ns += span->blocked_ns;
}

static u64 random_below(struct short_spans *shorts, u64 limit)
{
	return (u64)(erand48(shorts->random) * (double)limit);
}

/* The candidates are a fair choice of the interval's spans so far, in a random order. */
void short_spans_add(struct short_spans *shorts, const struct span *span)
{
	u64 slot = random_below(shorts, ++shorts->nr_in_interval);
	span_vec *candidates = &shorts->candidates;

	count(shorts, span);
	if (candidates->count < MAX_CANDIDATES) {
		*vec_push(candidates) = *span;
		candidates->at[candidates->count - 1] = candidates->at[slot];
	}
	if (slot < MAX_CANDIDATES)
		candidates->at[slot] = *span;
}

/* An interval gets examples in proportion to its spans, so that each span has the same chance. */
static void pick_examples(struct short_spans *shorts, span_vec *examples)
{
	double chance =
		EXAMPLES_PER_S * ratio(shorts->busy_ns, NS_PER_S) / (double)shorts->nr_in_all;
	size_t wanted = (size_t)(chance * (double)shorts->nr_in_interval + erand48(shorts->random));

	for (size_t i = 0; i < MIN(wanted, shorts->candidates.count); i++) {
		shorts->candidates.at[i].flags |= SPAN_EXAMPLE;
		*vec_push(examples) = shorts->candidates.at[i];
	}
}

static int compare_counts(const void *left, const void *right)
{
	const struct span_count *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(a->length_ns, b->length_ns);
}

void short_spans_flush(struct short_spans *shorts, struct writer *writer, u64 from, u64 until,
		       span_vec *examples)
{
	if (!shorts->nr_in_interval)
		return;
	vec_for_each(entry, &shorts->counts) {
		entry->from = from;
		entry->until = until;
		entry->length_ns /= entry->count;
	}
	vec_sort(&shorts->counts, compare_counts);
	vec_for_each(entry, &shorts->counts)
		writer_span_count(writer, entry);
	shorts->nr_in_all += shorts->nr_in_interval;
	shorts->busy_ns = MAX(shorts->busy_ns + until - from, NS_PER_S);
	pick_examples(shorts, examples);
	shorts->counts.count = shorts->candidates.count = shorts->nr_in_interval = 0;
	map_clear(&shorts->places);
}

void short_spans_deinit(struct short_spans *shorts)
{
	vec_deinit(&shorts->counts);
	vec_deinit(&shorts->candidates);
	map_deinit(&shorts->places);
}
