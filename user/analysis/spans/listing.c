// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/lengths.h"
#include "analysis/query/span_choice.h"
#include "analysis/spans/listing.h"

/* To bound the memory, about so many are sorted at a time. */
#define BATCH 2000000

struct lister {
	u64 from; /* the batch has those that began in this time */
	u64 last;
	struct lengths lengths;
	struct length_cut cut;
	u64 nr_counted;
	listed_span_vec spans;
};

static void keep(struct lister *lister, const struct placed_span *placed)
{
	*vec_push(&lister->spans) =
		(struct listed_span){ *placed->span, placed->account, placed->place };
}

static void add_start(const struct placed_span *placed, void *context)
{
	lengths_add(context, placed->span->began, placed->began_inside);
}

static void keep_if_in_batch(const struct placed_span *placed, void *context)
{
	struct lister *lister = context;

	if (placed->began_inside && placed->span->began >= lister->from &&
	    placed->span->began <= lister->last)
		keep(lister, placed);
}

/* One that holds another comes before it. */
static int by_start(const void *left, const void *right)
{
	const struct listed_span *a = left, *b = right;

	return COMPARE(a->span.began, b->span.began)		     ?:
		       COMPARE(b->span.length_ns, a->span.length_ns) ?:
		       COMPARE(a->place, b->place)		     ?:
		       COMPARE(a->span.tid, b->span.tid);
}

void span_listing_for_each(struct selection *selection, placed_span_visitor *visit, void *context)
{
	struct lengths starts = {};
	struct lister lister = {};
	u64_vec lasts = {};

	span_choice_for_each(selection, add_start, &starts);
	for (u64 rank = BATCH; rank < starts.count; rank += BATCH)
		*vec_push(&lasts) = lengths_at_rank(&starts, rank);
	*vec_push(&lasts) = ~0ULL;
	lengths_deinit(&starts);
	vec_for_each(last, &lasts) {
		lister.last = *last;
		lister.spans.count = 0;
		span_choice_for_each(selection, keep_if_in_batch, &lister);
		vec_sort(&lister.spans, by_start);
		vec_for_each(each, &lister.spans)
			visit(&(struct placed_span){ &each->span, each->account, each->place,
						     true },
			      context);
		lister.from = *last + 1;
	}
	vec_deinit(&lister.spans);
	vec_deinit(&lasts);
}

static void add_length(const struct placed_span *placed, void *context)
{
	struct lister *lister = context;

	lengths_add(&lister->lengths, placed->span->length_ns,
		    !(placed->span->flags & SPAN_EXAMPLE));
}

static void add_counted(const struct span_count *count, u32 place, void *context)
{
	struct lister *lister = context;

	lister->nr_counted += count->count;
}

static void keep_if_long(const struct placed_span *placed, void *context)
{
	struct lister *lister = context;

	if (!(placed->span->flags & SPAN_EXAMPLE) &&
	    length_cut_takes(&lister->cut, placed->span->length_ns))
		keep(lister, placed);
}

static int by_thread(const void *left, const void *right)
{
	const struct listed_span *a = left, *b = right;

	return COMPARE(a->place, b->place)		   ?:
		       COMPARE(a->span.tid, b->span.tid)   ?:
		       COMPARE(a->span.kind, b->span.kind) ?:
							     by_start(a, b);
}

u64 span_listing_find_longest(struct selection *selection, u64 most, listed_span_vec *spans)
{
	struct lister lister = {};

	if (span_filter_ranks(&selection->filter->spans))
		span_choice_for_each(selection, add_length, &lister);
	else
		span_source_for_each(selection, add_length, add_counted, &lister);
	lister.cut = lengths_cut(&lister.lengths, most);
	lengths_deinit(&lister.lengths);
	span_choice_for_each(selection, keep_if_long, &lister);
	vec_sort(&lister.spans, by_thread);
	*spans = lister.spans;
	return lister.lengths.count + lister.nr_counted - spans->count;
}
