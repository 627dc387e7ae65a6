// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/query/ratios.h"

#define NONE MAX_COUNTERS

/* Whether it is @name, with any modifiers and in any PMU. */
static bool is_named(const struct group_counter *counter, const char *name)
{
	const char *slash = strchr(counter->name, '/');
	const char *starts[] = { counter->name, slash ? slash + 1 : counter->name };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (strcspn(starts[i], ":/,") == strlen(name) &&
		    !strncmp(starts[i], name, strlen(name)))
			return true;
	return false;
}

static u32 find_named(const struct recording *rec, const char *name)
{
	for (u32 i = 0; i < recording_nr_counters(rec); i++)
		if (is_named(recording_counter(rec, i), name))
			return i;
	return NONE;
}

/* Reference and bus cycles do not follow the core's frequency. */
static u32 find_core_cycles(const struct recording *rec)
{
	for (u32 i = 0; i < recording_nr_counters(rec); i++) {
		const struct group_counter *counter = recording_counter(rec, i);

		if (counter->unit == UNIT_CYCLES && !strcasestr(counter->name, "ref") &&
		    !strcasestr(counter->name, "bus"))
			return i;
	}
	return NONE;
}

/* The counter of the attempts that @counter counts the misses of. */
static u32 find_attempts(const struct recording *rec, const struct group_counter *counter)
{
	const char *ending = strstr(counter->name, "-misses");
	auto_free char *plural = NULL;

	if (is_named(counter, "branch-misses"))
		return MIN(find_named(rec, "branches"), find_named(rec, "branch-instructions"));
	if (is_named(counter, "cache-misses"))
		return find_named(rec, "cache-references");
	if (!ending)
		return NONE;
	plural = xformat("%.*ss", (int)(ending - counter->name), counter->name);
	return find_named(rec, plural);
}

/* It has no name if that counter gives none. */
static struct counter_ratio ratio_for(const struct recording *rec, u32 index)
{
	const struct group_counter *counter = recording_counter(rec, index);
	const struct group_counter *leader = recording_counter(rec, 0);
	u32 instructions = find_named(rec, "instructions"), cycles = find_core_cycles(rec);
	u32 attempts = find_attempts(rec, counter);
	bool is_clock = counter->unit == UNIT_NANOSECONDS;
	bool clock_leads = leader->unit == UNIT_NANOSECONDS;

	if (index == instructions && cycles != NONE)
		return (struct counter_ratio){ xformat("IPC"), index, cycles, 1 };
	if (attempts != NONE)
		return (struct counter_ratio){ xformat("%s%%", counter->name), index, attempts,
					       100 };
	if (!index || (index == cycles && !instructions) || (is_clock && clock_leads))
		return (struct counter_ratio){};
	if ((index == cycles && clock_leads) || (is_clock && !cycles))
		return (struct counter_ratio){ xformat("GHz"), cycles, clock_leads ? 0 : index, 1 };
	if (is_clock)
		return (struct counter_ratio){ xformat("%s/ms", leader->name), 0, index,
					       NS_PER_MS };
	if (instructions != NONE && index != instructions && counter->unit != UNIT_CYCLES)
		return (struct counter_ratio){ xformat("%s/kinsn", counter->name), index,
					       instructions, 1000 };
	if (clock_leads)
		return (struct counter_ratio){ xformat("%s/ms", counter->name), index, 0,
					       NS_PER_MS };
	return (struct counter_ratio){ xformat("%s/%s", counter->name, leader->name), index, 0, 1 };
}

void counter_ratios_init(struct counter_ratios *ratios, const struct recording *rec)
{
	ratios->count = 0;
	for (u32 i = 0; i < recording_nr_counters(rec); i++) {
		ratios->at[ratios->count] = ratio_for(rec, i);
		ratios->count += !!ratios->at[ratios->count].name;
	}
}

void counter_ratios_deinit(struct counter_ratios *ratios)
{
	while (ratios->count)
		free(ratios->at[--ratios->count].name);
}

double counter_ratio_of(const struct counter_ratio *which, const struct costs *costs)
{
	u64 under = costs->of[METRIC_COUNTER + which->under];

	return under ? which->factor * ratio(costs->of[METRIC_COUNTER + which->over], under) : NAN;
}
