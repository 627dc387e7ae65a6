// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/trace_spans.h"
#include "render/format/span_words.h"
#include "util/heap.h"

/* One thread's spans of one name. Those that overlap without nesting need several tracks. */
struct lanes {
	item_heap ends; /* the tracks, by when they are free */
	u32 track;	/* of the latest span that was not nested, and its end */
	u64 end;
};

static u32 add_track(struct tracer *tracer, const struct listed_span *listed, u32 *next)
{
	const struct recording *rec = tracer->selection->rec;
	auto_free char *name =
		xformat("%s on %u:%s", span_kind_name(rec, listed->span.kind), listed->span.tid,
			recording_string(rec, listed->account ? listed->account->label.comm : 0));

	trace_name_track(tracer, *next, name);
	return (*next)++;
}

static u32 track_for(struct tracer *tracer, struct lanes *lanes, const struct listed_span *listed,
		     u32 *next)
{
	const struct recording *rec = tracer->selection->rec;
	const struct span *span = &listed->span;

	if (span->flags & WPLAT_SPAN_NESTED && lanes->ends.count && span_end(span) <= lanes->end)
		return lanes->track;
	lanes->track = lanes->ends.count && lanes->ends.at->key <= (double)span_offset(rec, span) ?
			       heap_pop(&lanes->ends) :
			       add_track(tracer, listed, next);
	lanes->end = span_end(span);
	heap_push(&lanes->ends, (double)(lanes->end - rec->began), lanes->track);
	return lanes->track;
}

static void put_span(struct tracer *tracer, const struct span *span, u32 track)
{
	const struct selection *selection = tracer->selection;
	u64 start = MAX(span->began, MAX(selection->from, selection->rec->began));
	json_object *args,
		*event = trace_event_of(tracer, "X", track,
					span_kind_name(selection->rec, span->kind), &args);

	json_add_text(event, "cat", "span");
	json_add_fraction(event, "ts", ratio(start - selection->rec->began, 1000));
	json_add_fraction(event, "dur",
			  ratio(overlap(span->began, span_end(span), start, selection->to), 1000));
	span_add_json(args, span);
	trace_put_event(tracer, event);
}

u32 trace_put_spans(struct tracer *tracer, const listed_span_vec *spans, u32 place, u32 track)
{
	size_t at = vec_count_leading(each, spans, each->place < place);
	struct lanes lanes = {};

	for (; at < spans->count && spans->at[at].place == place; at++) {
		const struct listed_span *listed = &spans->at[at];

		if (at && (listed[-1].span.tid != listed->span.tid ||
			   listed[-1].span.kind != listed->span.kind))
			lanes.ends.count = 0;
		put_span(tracer, &listed->span, track_for(tracer, &lanes, listed, &track));
	}
	vec_deinit(&lanes.ends);
	return track;
}

void trace_put_omission(struct tracer *tracer, u64 nr_drawn, u64 nr_left_out)
{
	auto_free char *text = xformat("only the %s longest spans are drawn, and %s are left out",
				       style_count(nr_drawn).text, style_count(nr_left_out).text);
	json_object *args, *event = trace_event_of(tracer, "i", 0, text, &args);

	json_add_text(event, "s", "p");
	json_add_number(event, "ts",
			(tracer->selection->stretches->start - tracer->selection->rec->began) /
				1000);
	json_add_number(args, "spans_left_out", nr_left_out);
	trace_put_event(tracer, event);
}
