// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/timeline.h"
#include "analysis/waits/segments.h"
#include "render/export/trace.h"
#include "render/export/trace_spans.h"
#include "render/format/break_words.h"
#include "render/text/columns.h"

#define MAX_COUNTER_POINTS 10000
#define LEAST_SEGMENT_PERCENT 0.01

/* Viewers order tracks by their ids. Ids are unique in the file, as those of real threads are. */
enum {
	TRACK_IDLE = 1,
	TRACK_PATH,
	TRACK_FIRST_LANE
};

static u64 microseconds(const struct tracer *tracer, u64 time)
{
	return (time - tracer->selection->rec->began) / 1000;
}

static void put_slice(struct tracer *tracer, json_object *event, u64 start, u64 end)
{
	json_add_number(event, "ts", microseconds(tracer, start));
	json_add_number(event, "dur", microseconds(tracer, end) - microseconds(tracer, start));
	trace_put_event(tracer, event);
}

static void put_bars(struct tracer *tracer, const struct timeline *timeline)
{
	for (u32 lane = 0; lane < timeline->nr_lanes; lane++) {
		auto_free char *name = xformat("lane %u", lane + 1);

		trace_name_track(tracer, TRACK_FIRST_LANE + lane, name);
	}
	vec_for_each(bar, &timeline->bars) {
		json_object *args,
			*event = trace_event_of(
				tracer, "X", TRACK_FIRST_LANE + bar->lane,
				names_text(&tracer->selection->names, bar->step->name), &args);

		json_add_text(event, "cat", step_kind_names[bar->step->kind]);
		json_add_costs(args, tracer->selection->rec, &bar->cost, METRICS_OF_TIME);
		json_add_text(args, "exit", columns_status(bar->step->status).text);
		put_slice(tracer, event, bar->start, bar->end);
	}
}

static void put_counter(struct tracer *tracer, const struct timeline *timeline)
{
	for (size_t i = 0; i <= timeline->cpu_ns.count; i++) {
		bool last = i == timeline->cpu_ns.count;
		double running = last ? 0 : timeline_parallelism(timeline, i);
		json_object *args, *event;

		/* A counter keeps its value until its next event. */
		if (i && !last && running == timeline_parallelism(timeline, i - 1))
			continue;
		event = trace_event_of(tracer, "C", 0, "parallelism", &args);
		json_add_number(event, "ts",
				microseconds(tracer, timeline_bucket_start(timeline, i)));
		json_add_fraction(args, "running", running);
		trace_put_event(tracer, event);
	}
}

static void put_gaps(struct tracer *tracer, const struct timeline *timeline, const gap_vec *gaps)
{
	const struct recording *rec = tracer->selection->rec;

	trace_name_track(tracer, TRACK_IDLE, "idle");
	vec_for_each(gap, gaps) {
		json_object *args, *event;

		if (!overlap(gap->start, gap->end, timeline->start, timeline->end))
			continue;
		event = trace_event_of(tracer, "X", TRACK_IDLE, cause_names[gap->cause], &args);
		json_add_text(event, "cat", "idle");
		json_add_text(args, "comm", recording_string(rec, gap->comm));
		if (gap->waker)
			json_add_text(args, "waker", recording_string(rec, gap->waker));
		if (gap->object)
			json_add_text(args, "object", wait_object_name(rec, gap->object));
		put_slice(tracer, event, MAX(gap->start, timeline->start),
			  MIN(gap->end, timeline->end));
	}
}

/* It takes no time on the recording's clock, so it is an instant, across every track. */
static void put_breaks(struct tracer *tracer, const struct timeline *timeline)
{
	vec_for_each(at, &tracer->selection->rec->breaks) {
		auto_free char *sentence = NULL;
		json_object *args, *event;

		if (at->time < timeline->start || at->time > timeline->end || !break_is_notable(at))
			continue;
		sentence = break_sentence(at);
		event = trace_event_of(tracer, "i", TRACK_IDLE,
				       break_is_gap(at) ? "not recorded" : "clock step", &args);
		json_add_text(event, "s", "p");
		json_add_number(event, "ts", microseconds(tracer, at->time));
		json_add_number(args, "missing_ns", at->missing_ns);
		json_add_text(args, "why", sentence);
		trace_put_event(tracer, event);
	}
}

static void put_path(struct tracer *tracer, const struct timeline *timeline,
		     const struct paths *paths, u32 place)
{
	struct segments segments;

	trace_name_track(tracer, TRACK_PATH, "critical path");
	segments_init(&segments, paths, place, LEAST_SEGMENT_PERCENT);
	vec_for_each(segment, &segments.shown) {
		json_object *args, *event;

		if (!overlap(segment->start, segment->end, timeline->start, timeline->end))
			continue;
		event = trace_event_of(tracer, "X", TRACK_PATH,
				       names_text(&tracer->selection->names, segment->step), &args);
		json_add_text(event, "cat", "path");
		json_add_number(args, "running_ns", segment->ns[PATH_RUNNING]);
		json_add_number(args, "runnable_ns", segment->ns[PATH_RUNNABLE]);
		json_add_number(args, "blocked_ns", segment->ns[PATH_BLOCKED]);
		put_slice(tracer, event, MAX(segment->start, timeline->start),
			  MIN(segment->end, timeline->end));
	}
	segments_deinit(&segments);
}

void trace_write(FILE *out, struct selection *selection, enum metric metric)
{
	struct tracer tracer = { out, selection, .process = 1 };
	struct timelines timelines;
	struct paths paths = {};
	listed_span_vec spans;
	u64 nr_left_out = span_listing_find_longest(selection, MAX_TRACED_SPANS, &spans);

	timelines_init(&timelines, selection, MAX_COUNTER_POINTS);
	if (metric_is_recorded(METRIC_OFF_CPU, selection->rec))
		paths_init(&paths, selection);
	fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct timeline *timeline = &timelines.at[place];

		trace_name_track(&tracer, 0,
				 recording_string(selection->rec, timeline->scope->name));
		if (selection->rec->weights != WEIGHTS_CPU) {
			put_counter(&tracer, timeline);
			put_gaps(&tracer, timeline, &timelines.gaps[selection->scopes.at[place]]);
		}
		put_breaks(&tracer, timeline);
		if (paths.selection)
			put_path(&tracer, timeline, &paths, place);
		put_bars(&tracer, timeline);
		if (nr_left_out && !place)
			trace_put_omission(&tracer, spans.count, nr_left_out);
		tracer.process += trace_put_spans(&tracer, &spans, place,
						  TRACK_FIRST_LANE + timeline->nr_lanes);
	}
	fputs("\n]}\n", out);
	vec_deinit(&spans);
	paths_deinit(&paths);
	timelines_deinit(&timelines);
}
