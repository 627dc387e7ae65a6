// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/metrics.h"
#include "analysis/query/on_cpu.h"

#define SOURCES_OF_WAITS (SOURCE_IDLE | SOURCE_BLOCKED | SOURCE_RUNNABLE)

#define OF_SAMPLE(function, value)                                \
	static u64 function(const struct weighted_sample *sample) \
	{                                                         \
		return value;                                     \
	}

OF_SAMPLE(wall_of, sample->weight.wall_ns)
OF_SAMPLE(cpu_of, sample->counts_events ? 0 : sample->weight.cpu_ns)
OF_SAMPLE(events_of, sample->counts_events ? sample->weight.cpu_ns : sample->events)
OF_SAMPLE(count_of, sample->count)
OF_SAMPLE(idle_of, sample->idle_ns)
OF_SAMPLE(longest_of, sample->longest_ns)
OF_SAMPLE(own_time_of,
	  sample->labels.source == SOURCE_ON_CPU ? sample->weight.cpu_ns : sample->weight.wall_ns)
OF_SAMPLE(serial_of, metric_serial(events_of(sample), sample->labels.parallelism))
OF_SAMPLE(mispredicted_of,
	  sample->labels.hardware && sample->labels.hardware->bits & BRANCH_MISPREDICTED ?
		  events_of(sample) :
		  0)

/* Of the parts that a sample is cut into, one has its count. */
#define OF_COUNTER(index)               \
	OF_SAMPLE(counter_##index##_of, \
		  sample->counters && sample->count ? sample->counters[index] : 0)
#define COUNTER_INFO(index)                                            \
	[METRIC_COUNTER + (index)] = { "counter",     "Counter",       \
				       "a counter",   METRIC_IN_COUNT, \
				       SOURCE_ON_CPU, .of_sample = counter_##index##_of }

OF_COUNTER(0)
OF_COUNTER(1)
OF_COUNTER(2)
OF_COUNTER(3)
OF_COUNTER(4)
OF_COUNTER(5)
OF_COUNTER(6)
OF_COUNTER(7)

static bool has_events(const struct recording *rec)
{
	return recording_counts_events(rec) || recording_account_counts(rec);
}

static bool has_serial_events(const struct recording *rec)
{
	return recording_counts_events(rec) && recording_stored_weights(rec) != WEIGHTS_CPU;
}

static bool has_wall_time(const struct recording *rec)
{
	return rec->weights != WEIGHTS_CPU;
}

static bool has_cpu_time(const struct recording *rec)
{
	return !recording_counts_events(rec);
}

static bool has_blocked_time(const struct recording *rec)
{
	return recording_says(rec, "off-cpu", "yes");
}

/* clang-format off */
const struct metric_info metric_infos[NR_METRICS] = {
	[METRIC_WALL] = { "wall", "Wall", "wall time", METRIC_IN_NANOSECONDS,
			  SOURCE_ON_CPU | SOURCES_OF_WAITS, wall_of, has_wall_time, "wall_ns",
			  .event = "wall-clock" },
	[METRIC_CPU] = { "cpu", "CPU", "CPU time", METRIC_IN_NANOSECONDS, SOURCE_ON_CPU, cpu_of,
			 has_cpu_time, "cpu_ns", .event = "cpu-clock" },
	[METRIC_EVENTS] = { "events", "Events", "events", METRIC_IN_COUNT, SOURCE_ON_CPU, events_of,
			    has_events, "events", .event = "events" },
	[METRIC_SAMPLES] = { "samples", "Samples", "samples", METRIC_IN_COUNT, SOURCE_ON_CPU, count_of,
			     .field = "samples" },
	[METRIC_IDLE] = { "idle", "Idle", "idle time", METRIC_IN_NANOSECONDS, SOURCE_IDLE, idle_of,
			  .is_recorded = has_wall_time },
	[METRIC_OFF_CPU] = { "off-cpu", "Blocked", "blocked time", METRIC_IN_NANOSECONDS, SOURCE_BLOCKED,
			     wall_of, has_blocked_time, .event = "offcpu-time" },
	[METRIC_WAITS] = { "count", "Times", "waits", METRIC_IN_COUNT, SOURCES_OF_WAITS,
			   .of_sample = count_of },
	[METRIC_LONGEST] = { "max", "Longest", "longest wait", METRIC_IN_NANOSECONDS, SOURCES_OF_WAITS,
			     longest_of, .is_maximum = true },
	[METRIC_ALONE] = { "alone", "Alone", "time alone", METRIC_IN_NANOSECONDS, SOURCE_ON_CPU,
			   on_cpu_alone_ns, .is_recorded = has_wall_time },
	[METRIC_SPAN] = { "span", "In spans", "time in spans", METRIC_IN_NANOSECONDS,
			  SOURCE_ON_CPU | SOURCE_BLOCKED | SOURCE_RUNNABLE, own_time_of,
			  .event = "span-time" },
	[METRIC_SERIAL] = { "serial", "Latency", "events over parallelism", METRIC_IN_65536THS,
			    SOURCE_ON_CPU, serial_of, .is_recorded = has_serial_events },
	[METRIC_MISPREDICTED] = { "mispredicted", "Mispredicted", "mispredicted branches",
				  METRIC_IN_COUNT, SOURCE_ON_CPU, mispredicted_of, recording_has_branches,
				  "mispredicted", .event = "branch-misses" },
	COUNTER_INFO(0), COUNTER_INFO(1), COUNTER_INFO(2), COUNTER_INFO(3),
	COUNTER_INFO(4), COUNTER_INFO(5), COUNTER_INFO(6), COUNTER_INFO(7),
};
/* clang-format on */

_Static_assert(MAX_COUNTERS == 8, "each counter has a row above");

enum metric metric_find(const char *name)
{
	enum metric metric = 0;

	while (metric < NR_METRICS && strcmp(name, metric_infos[metric].name) != 0)
		metric++;
	return metric;
}

bool metric_is_recorded(enum metric metric, const struct recording *rec)
{
	return !metric_infos[metric].is_recorded || metric_infos[metric].is_recorded(rec);
}

u32 metrics_recorded(u32 metrics, const struct recording *rec)
{
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (!metric_is_recorded(metric, rec))
			metrics &= ~METRIC_BIT(metric);
	return metrics;
}

u32 metrics_of_reports(void)
{
	u32 metrics = 0;

	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		metrics |= metric_infos[metric].field ? METRIC_BIT(metric) : 0;
	return metrics;
}

u32 metrics_of_event(const struct recording *rec)
{
	return (METRIC_BIT(recording_nr_counters(rec)) - 1) << METRIC_COUNTER |
	       (has_serial_events(rec) ? METRIC_BIT(METRIC_SERIAL) : 0);
}

enum metric metric_of_overhead(const struct recording *rec)
{
	return has_cpu_time(rec) ? METRIC_CPU : METRIC_EVENTS;
}

enum metric metric_default(const struct recording *rec)
{
	return has_wall_time(rec) ? METRIC_WALL : metric_of_overhead(rec);
}

u32 metric_sources(enum metric metric)
{
	return metric_needs_waits(metric) ? metric_infos[metric].sources :
					    SOURCE_ON_CPU | SOURCE_IDLE;
}

static inline void combine(u64 *sum, enum metric metric, u64 more)
{
	*sum = metric_infos[metric].is_maximum ? MAX(*sum, more) : *sum + more;
}

void costs_add(struct costs *sum, const struct costs *more)
{
#pragma GCC unroll 32
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		combine(&sum->of[metric], metric, more->of[metric]);
}

bool costs_are_zero(const struct costs *costs)
{
	return !costs_elapsed(costs) && !costs->cpu_ns && !costs->events;
}

void cost_array_init(struct cost_array *array, u32 metrics)
{
	*array = (struct cost_array){};
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (metrics & METRIC_BIT(metric))
			array->metrics[array->width++] = metric;
}

void cost_array_deinit(struct cost_array *array)
{
	vec_deinit(&array->values);
}

void cost_array_grow(struct cost_array *array)
{
	for (u32 i = 0; i < array->width; i++)
		*vec_push(&array->values) = 0;
}

void cost_array_add(struct cost_array *array, size_t index, const struct costs *costs)
{
	u64 *values = cost_array_at(array, index);

	for (u32 i = 0; i < array->width; i++)
		combine(&values[i], array->metrics[i], costs->of[array->metrics[i]]);
}

void cost_array_add_sample(struct cost_array *array, size_t index,
			   const struct weighted_sample *sample)
{
	static const u8 usual[] = { METRIC_WALL, METRIC_CPU, METRIC_SAMPLES };
	u64 *values = cost_array_at(array, index);
	u32 done = 0;

	/* A report's metrics, without a call for each. */
	if (!memcmp(array->metrics, usual, sizeof(usual))) {
		values[done++] += wall_of(sample);
		values[done++] += cpu_of(sample);
		values[done++] += count_of(sample);
	}
	for (u32 i = done; i < array->width; i++)
		combine(&values[i], array->metrics[i],
			metric_infos[array->metrics[i]].of_sample(sample));
}

struct costs cost_array_get(const struct cost_array *array, size_t index)
{
	struct costs costs;

	costs_clear(&costs);
	for (u32 i = 0; i < array->width; i++)
		costs.of[array->metrics[i]] = cost_array_at(array, index)[i];
	return costs;
}
