// SPDX-License-Identifier: GPL-2.0-only
/* A span comes once for each selected scope of its thread, and is stored in the first of them. */
#include "analysis/query/span_source.h"
#include "cut/cutter.h"

struct span_cutter {
	struct cutter *cutter;
	/* The latest that was written, as it came, and its place. */
	struct span span;
	struct span_count count;
	u32 place;
};

static bool is_again(struct span_cutter *spans, void *latest, const void *next, size_t size,
		     u32 place)
{
	if (place != spans->place && !memcmp(latest, next, size))
		return true;
	memcpy(latest, next, size);
	spans->place = place;
	return false;
}

static void copy_span(const struct placed_span *placed, void *context)
{
	struct span_cutter *spans = context;
	struct cutter *cutter = spans->cutter;
	struct span copy = *placed->span;

	if (!cutter_has_place(cutter, placed->place))
		return;
	if (placed->account)
		cutter_keep_account(cutter, placed->account);
	if (is_again(spans, &spans->span, &copy, sizeof(copy), placed->place))
		return;
	copy.scope = placed->place;
	copy.kind = cutter->copier.span_kinds[copy.kind];
	writer_span(cutter->writer, &copy);
}

/* It has been scaled to its part of the stretch already. */
static void copy_count(const struct span_count *count, u32 place, void *context)
{
	struct span_cutter *spans = context;
	struct cutter *cutter = spans->cutter;
	struct span_count copy = *count;

	if (!cutter_has_place(cutter, place) ||
	    is_again(spans, &spans->count, count, sizeof(*count), place))
		return;
	copy.from = MAX(copy.from, cutter->selection->from);
	copy.until = MIN(copy.until, cutter->selection->to);
	copy.scope = place;
	copy.kind = cutter->copier.span_kinds[copy.kind];
	writer_span_count(cutter->writer, &copy);
}

void cut_spans_write(struct cutter *cutter)
{
	span_source_for_each(cutter->selection, copy_span, copy_count,
			     &(struct span_cutter){ .cutter = cutter });
}
