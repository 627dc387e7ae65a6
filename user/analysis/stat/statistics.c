// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/stat/statistics.h"

/* The ledger and the counters are read one after the other, so they can differ by this much. */
#define SKEW_NS NS_PER_MS
/* Over less CPU time than this, starting and exiting are too large a part of it. */
#define LEAST_TO_COMPARE_NS (200 * NS_PER_MS)

static double quotient(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static u64 cpu_ns_of(const struct totals *run, u32 id)
{
	u64 cpu_ns = 0;

	vec_for_each(scope, &run->scopes)
		if (id == COUNT_ALL_SCOPES || id == scope->id)
			cpu_ns += scope->cpu_ns;
	return cpu_ns;
}

double statistics_coverage(const struct totals *run, const struct count *count)
{
	u64 cpu_ns = cpu_ns_of(run, count->scope);

	if (count->state != COUNT_VALID || cpu_ns < LEAST_TO_COMPARE_NS)
		return 100;
	return 100 * quotient((double)count->enabled_ns, (double)cpu_ns);
}

/* A run in which an event was not counted is left out of that event's mean. */
static void add_counts(stat_event_vec *events, const struct totals *run, u32 id)
{
	size_t index = 0;

	vec_for_each(count, &run->counts) {
		struct scaled_count scaled;
		struct stat_event *event;

		if (count->scope != id)
			continue;
		scaled = count_scale(count, cpu_ns_of(run, id) > SKEW_NS);
		if (index == events->count)
			*vec_push(events) = (struct stat_event){ .name = count->event,
								 .state = scaled.state,
								 .is_time = count->is_time };
		event = &events->at[index++];
		spread_add(&event->running, scaled.running);
		spread_add(&event->running_ns, (double)count->running_ns);
		if (scaled.state != COUNT_VALID)
			continue;
		event->state = COUNT_VALID;
		spread_add(&event->value, (double)scaled.value);
	}
}

static double time_at(const struct scope_totals *totals, size_t level)
{
	return level < totals->levels.count ? (double)totals->levels.at[level] : 0;
}

static void add_scope(struct stat_scope *scope, const struct scope_totals *totals)
{
	double elapsed = (double)totals->elapsed_ns, cpu = (double)totals->cpu_ns;
	double figures[NR_STATISTICS] = {
		[STAT_ELAPSED] = elapsed,
		[STAT_CPU] = cpu,
		[STAT_IDLE] = time_at(totals, 0),
		[STAT_PARALLELISM] = quotient(cpu, elapsed),
		[STAT_SERIAL] = quotient(time_at(totals, 1), elapsed),
		[STAT_SWITCHES] = (double)totals->switches,
	};

	for (size_t i = 0; i < NR_STATISTICS; i++)
		spread_add(&scope->figures[i], figures[i]);
	for (size_t k = 0; k < totals->levels.count; k++) {
		if (k == scope->levels.count)
			*vec_push(&scope->levels) = (struct stat_level){};
		scope->levels.at[k].ns += totals->levels.at[k];
	}
}

/* Idle and serial time stay, and all the other work is spread evenly over the CPUs. */
static struct bound bound_for(const struct stat_scope *scope, u32 cpus)
{
	double elapsed = 0;

	for (size_t k = 0; k < scope->levels.count; k++)
		elapsed += (double)scope->levels.at[k].ns * (k < 2 ? 1 : quotient((double)k, cpus));
	return (struct bound){ cpus, spread_round(elapsed),
			       elapsed > 0 ? scope->figures[STAT_ELAPSED].mean / elapsed :
					     INFINITY };
}

static void settle(struct stat_scope *scope, u32 nr_cpus)
{
	const struct spread *elapsed = &scope->figures[STAT_ELAPSED];

	vec_for_each(level, &scope->levels) {
		level->ns /= elapsed->count;
		level->percent = 100 * quotient((double)level->ns, elapsed->mean);
	}
	for (size_t i = 0; i < NR_BOUNDS; i++)
		scope->bounds[i] = bound_for(scope, i + 1 < NR_BOUNDS ? nr_cpus << (i + 1) : 0);
}

static int busiest_first(const void *left, const void *right)
{
	const struct stat_scope *a = left, *b = right;

	return COMPARE(b->figures[STAT_CPU].mean, a->figures[STAT_CPU].mean) ?:
		       strcmp(a->name, b->name);
}

void statistics_compute(struct statistics *stats, const struct totals *runs, size_t nr_runs)
{
	struct interner names = {};

	stats->nr_runs = nr_runs;
	for (const struct totals *run = runs; run < runs + nr_runs; run++) {
		vec_for_each(totals, &run->scopes) {
			size_t index = stats->scopes.count;

			if (stats->split && !totals->cpu_ns)
				continue;
			if (nr_runs > 1)
				index = interner_add_text(&names, totals->name);
			if (index == stats->scopes.count)
				*vec_push(&stats->scopes) =
					(struct stat_scope){ .name = totals->name };
			add_scope(&stats->scopes.at[index], totals);
			add_counts(&stats->scopes.at[index].events, run, totals->id);
		}
		add_counts(&stats->events, run, COUNT_ALL_SCOPES);
	}
	interner_deinit(&names);
	vec_for_each(scope, &stats->scopes)
		settle(scope, stats->nr_cpus);
	if (stats->split)
		vec_sort(&stats->scopes, busiest_first);
}

void statistics_deinit(struct statistics *stats)
{
	vec_for_each(scope, &stats->scopes) {
		vec_deinit(&scope->levels);
		vec_deinit(&scope->events);
	}
	vec_deinit(&stats->scopes);
	vec_deinit(&stats->events);
}
