/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics: what can be added up over samples. Each is a row of the table in metrics.c. */
#ifndef WPLAT_ANALYSIS_QUERY_METRICS_H
#define WPLAT_ANALYSIS_QUERY_METRICS_H

#include "analysis/query/weighted_sample.h"
#include "store/event_choice.h"

enum metric {
	METRIC_WALL,
	METRIC_CPU,
	METRIC_EVENTS,
	METRIC_SAMPLES,
	METRIC_IDLE,
	METRIC_OFF_CPU,
	METRIC_WAITS,
	METRIC_LONGEST,
	METRIC_ALONE,
	METRIC_SPAN,
	METRIC_SERIAL, /* events over the parallelism, as wall time is CPU time over it */
	METRIC_MISPREDICTED,
	METRIC_COUNTER, /* the first of a group's */
	NR_METRICS = METRIC_COUNTER + MAX_COUNTERS
};

/* A set of metrics is a number with these bits. */
#define METRIC_BIT(metric) (1U << (metric))
#define METRICS_OF_TIME \
	(METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_CPU) | METRIC_BIT(METRIC_EVENTS))
/* An account's totals do not have these. */
#define METRICS_OF_SAMPLES (METRIC_BIT(NR_METRICS) - METRIC_BIT(METRIC_SERIAL))
#define METRIC_SERIAL_SHIFT 16 /* it is in fixed point */

enum metric_unit {
	METRIC_IN_NANOSECONDS,
	METRIC_IN_COUNT,
	METRIC_IN_65536THS, /* of a count: see METRIC_SERIAL_SHIFT */
};

struct metric_info {
	const char *name;  /* as it is typed */
	const char *title; /* of its column */
	const char *noun;  /* in a sentence */
	enum metric_unit unit;
	u32 sources; /* that have it */
	u64 (*of_sample)(const struct weighted_sample *sample);
	bool (*is_recorded)(const struct recording *rec); /* NULL if it always is */
	const char *field; /* in the JSON of a report, which has a column for each such metric */
	const char *event; /* if stacks can be weighted by it: its name as one of perf's events */
	bool is_maximum;   /* and not a sum */
};

extern const struct metric_info metric_infos[NR_METRICS];

/* A value for each metric. Those that a query did not ask for are 0. */
struct costs {
	union {
		u64 of[NR_METRICS];
		struct {
			u64 wall_ns;
			u64 cpu_ns;
			u64 events;
			u64 nr_samples;
			u64 idle_ns;
		};
	};
};

/* NR_METRICS if there is none of that name. */
enum metric metric_find(const char *name);
bool metric_is_recorded(enum metric metric, const struct recording *rec);
/* Those of @metrics that the recording has. */
u32 metrics_recorded(u32 metrics, const struct recording *rec);
/* Those that have a field in a report. */
u32 metrics_of_reports(void);
/* Those that a report adds for the chosen event: its group's counters, and METRIC_SERIAL. */
u32 metrics_of_event(const struct recording *rec);
/* What a CPU profile of it shows: CPU time, or events where their time is unknown. */
enum metric metric_of_overhead(const struct recording *rec);
/* What it is ranked and drawn by: wall time, if it has that. */
enum metric metric_default(const struct recording *rec);
/* The sources that a flame graph of that metric is made of. */
u32 metric_sources(enum metric metric);

/* Whether stacks that are weighted by it include those of sleeps. */
static inline bool metric_needs_waits(enum metric metric)
{
	return metric == METRIC_OFF_CPU || metric == METRIC_SPAN;
}

static inline u64 metric_serial(u64 count, u32 parallelism)
{
	return (count << METRIC_SERIAL_SHIFT) / MAX(parallelism, 1);
}

static inline double metric_serial_count(u64 cost)
{
	return ratio(cost, 1 << METRIC_SERIAL_SHIFT);
}

/* In two parts, since the compiler clears the whole with a string instruction, which is slow. */
static inline void costs_clear(struct costs *costs)
{
	memset(costs->of, 0, METRIC_SERIAL * sizeof(u64));
	memset(costs->of + METRIC_SERIAL, 0, (NR_METRICS - METRIC_SERIAL) * sizeof(u64));
}

void costs_add(struct costs *sum, const struct costs *more);
bool costs_are_zero(const struct costs *costs);

/* Its part of the elapsed time: on a CPU, and with nothing running while it was waited for. */
static inline u64 costs_elapsed(const struct costs *costs)
{
	return costs->wall_ns + costs->idle_ns;
}

/* By time, and then by events. */
static inline int costs_compare(const struct costs *a, const struct costs *b)
{
	return COMPARE(costs_elapsed(a), costs_elapsed(b)) ?:
		       COMPARE(a->cpu_ns, b->cpu_ns)	   ?:
							     COMPARE(a->events, b->events);
}

/* The costs of many items, with room only for the metrics that were asked for. */
struct cost_array {
	u8 metrics[NR_METRICS];
	u32 width;
	u64_vec values;
};

void cost_array_init(struct cost_array *array, u32 metrics);
void cost_array_deinit(struct cost_array *array);
/* Adds an item, with no costs. */
void cost_array_grow(struct cost_array *array);
void cost_array_add(struct cost_array *array, size_t index, const struct costs *costs);
void cost_array_add_sample(struct cost_array *array, size_t index,
			   const struct weighted_sample *sample);
struct costs cost_array_get(const struct cost_array *array, size_t index);

/* Its values, in the order of the metrics. */
static inline u64 *cost_array_at(const struct cost_array *array, size_t index)
{
	return array->values.at + index * array->width;
}

#endif
