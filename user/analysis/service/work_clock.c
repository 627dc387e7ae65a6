// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/work_clock.h"

struct work_reading {
	u64 time;
	s64 change; /* in the count of threads */
	double share_ns;
};

static int compare_readings(const void *left, const void *right)
{
	return COMPARE(((const struct work_reading *)left)->time,
		       ((const struct work_reading *)right)->time);
}

static void add_change(struct work_clock *clock, u64 time, s64 change)
{
	*vec_push(&clock->readings) = (struct work_reading){ time, .change = change };
}

void work_clock_init(struct work_clock *clock, const transition_vec *running, u32 scope,
		     struct holdup_span holdups)
{
	size_t next = vec_count_leading(transition, running, transition->scope < scope);
	s64 count = 0;

	*clock = (struct work_clock){};
	for (; next < running->count && running->at[next].scope == scope; next++) {
		add_change(clock, running->at[next].time, running->at[next].running - count);
		count = running->at[next].running;
	}
	for (size_t i = 0; i < holdups.count; i++) {
		add_change(clock, holdups.at[i].start, !holdups.at[i].is_on_cpu);
		add_change(clock, holdups.at[i].end, -!holdups.at[i].is_on_cpu);
	}
	vec_sort(&clock->readings, compare_readings);
	count = 0;
	for (size_t i = 1; i < clock->readings.count; i++) {
		struct work_reading *reading = &clock->readings.at[i];
		u64 ns = reading->time - reading[-1].time;

		count += reading[-1].change;
		reading->share_ns = reading[-1].share_ns + (count > 0 ? ratio(ns, count) : 0);
		clock->working_ns += count > 0 ? ns : 0;
	}
}

void work_clock_deinit(struct work_clock *clock)
{
	vec_deinit(&clock->readings);
}

static double share_at(const struct work_clock *clock, u64 time)
{
	return clock->readings.at[vec_count_leading(each, &clock->readings, each->time < time)]
		.share_ns;
}

u64 work_clock_share(const struct work_clock *clock, struct holdup_span holdups)
{
	double ns = 0;

	for (size_t i = 0; i < holdups.count; i++)
		ns += share_at(clock, holdups.at[i].end) - share_at(clock, holdups.at[i].start);
	return (u64)MIN(ns + 0.5, (double)clock->working_ns);
}
