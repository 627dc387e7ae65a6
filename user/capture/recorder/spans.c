// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/spans.h"

#define MAX_KEPT (1U << 16)

static struct span_kind kind_of(struct spans *spans, u32 number)
{
	struct span_kind kind = spans->progress[number].kind;

	kind.name = writer_string(spans->details->writer, spans->options->spans.at[number]);
	kind.over_ns = spans->options->span_over_ns;
	return kind;
}

static void write_kinds(struct spans *spans)
{
	if (spans->has_kinds)
		return;
	spans->has_kinds = true;
	writer_info_number(spans->details->writer, "span-over", spans->options->span_over_ns);
	for (u32 number = 0; number < spans->options->spans.count; number++) {
		struct span_kind kind = kind_of(spans, number);

		writer_span_kind(spans->details->writer, &kind);
	}
}

void spans_take_cost(struct spans *spans, const struct record_span_cost *record)
{
	struct span_kind kind;

	spans->progress[record->span].kind =
		(struct span_kind){ .cost_ns = record->cost_ns,
				    .overhead_ns = record->overhead_ns };
	if (!spans->has_kinds)
		return;
	kind = kind_of(spans, record->span);
	writer_replace_span_kind(spans->details->writer, record->span, &kind);
}

static void choose(struct spans *spans, const struct span *span, u64 ended)
{
	bool is_short = span->length_ns < spans->options->span_over_ns;

	spans->from = MIN(spans->from ?: ended, ended);
	details_note_span(spans->details, span->tid, ended);
	if (is_short && !(span->flags & SPAN_PARTIAL)) {
		short_spans_add(&spans->shorts[span->kind], span);
		return;
	}
	*vec_push(&spans->kept) = *span;
	spans->progress[span->kind].nr_long += !(span->flags & SPAN_PARTIAL);
}

void spans_take(struct spans *spans, const struct wplat_record_span *record)
{
	struct span span = {
		.began = record->began,
		.length_ns = record->header.time - record->began,
		.running_ns = record->running_ns,
		.runnable_ns = record->runnable_ns,
		.blocked_ns = record->blocked_ns,
		.scope = record->scope,
		.pid = record->pid,
		.tid = record->tid,
		.kind = record->span,
		.flags = record->header.flags,
	};

	if (record->span >= spans->options->spans.count || record->began > record->header.time)
		return;
	write_kinds(spans);
	spans->progress[span.kind].count += !(span.flags & SPAN_PARTIAL);
	if (spans->options->span_over_ns)
		choose(spans, &span, record->header.time);
	else
		writer_span(spans->details->writer, &span);
}

bool spans_are_full(const struct spans *spans)
{
	return spans->kept.count >= MAX_KEPT || details_are_full(spans->details);
}

/* Of two that end together, the inner one comes first. */
static int compare_ends(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return COMPARE(a->began + a->length_ns, b->began + b->length_ns) ?:
		       COMPARE(b->began, a->began);
}

void spans_settle(struct spans *spans, u64 now)
{
	struct writer *writer = spans->details->writer;
	u64 over_ns = spans->options->span_over_ns;

	write_kinds(spans);
	if (!over_ns)
		return;
	now = MAX(now, spans->from);
	for (u32 kind = 0; kind < spans->options->spans.count; kind++)
		short_spans_flush(&spans->shorts[kind], writer, spans->from, now, &spans->kept);
	vec_sort(&spans->kept, compare_ends);
	vec_for_each(span, &spans->kept) {
		writer_span(writer, span);
		if (span->length_ns >= over_ns || span->flags & SPAN_EXAMPLE)
			details_keep(spans->details, span);
	}
	spans->kept.count = 0;
	spans->from = now;
	details_release(spans->details, now);
}

void spans_end_file(struct spans *spans)
{
	details_release_all(spans->details);
	spans->has_kinds = false;
}

void spans_deinit(struct spans *spans)
{
	vec_deinit(&spans->kept);
	for (u32 kind = 0; kind < WPLAT_MAX_SPANS; kind++)
		short_spans_deinit(&spans->shorts[kind]);
}
