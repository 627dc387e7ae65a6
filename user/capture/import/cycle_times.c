// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/cycle_times.h"

static const struct perf_file_event *event_of(const struct cycle_times *times, u32 id)
{
	return &times->events->file->events.at[times->events->indexes.at[id]];
}

void cycle_times_init(struct cycle_times *times, const struct declared_events *events,
		      const struct description *description)
{
	struct interner names = {};

	*times = (struct cycle_times){ .events = events, .description = description };
	for (u32 id = 0; id < events->indexes.count; id++) {
		const struct perf_file_event *event = event_of(times, id);
		auto_free char *name = event_name_without_core(event->name) ?: xformat("#%u", id);
		/* The kernel's cycles alone say nothing of the whole time. */
		bool stands_for_time =
			declared_events_unit(events, events->indexes.at[id]) == UNIT_CYCLES &&
			!event->attr.exclude_user;

		*vec_push(&times->family_of) =
			stands_for_time ? 1 + interner_add_text(&names, name) : 0;
	}
	vec_reach(&times->families, interner_count(&names));
	interner_deinit(&names);
}

void cycle_times_deinit(struct cycle_times *times)
{
	vec_deinit(&times->family_of);
	vec_deinit(&times->families);
	map_deinit(&times->latest);
}

void cycle_times_take(struct cycle_times *times, const struct perf_record *sample)
{
	u32 number =
		sample->event < times->family_of.count ? times->family_of.at[sample->event] : 0;
	const struct perf_event_attr *attr = sample->attr;
	u64 key = (u64)number << 32 | sample->tid, interval_ns, since;

	if (!number || !attr->freq || !attr->sample_freq || sample->tid == PERF_NO_TASK)
		return;
	interval_ns = NS_PER_S / attr->sample_freq;
	since = map_get(&times->latest, key) ?: times->description->began;
	map_set(&times->latest, key, sample->time);
	times->families.at[number].nominal_ns += (double)interval_ns;
	times->families.at[number].observed_ns += (double)MIN(interval_ns, sample->time - since);
}

static double time_by_switches(const struct perf_feed *feed)
{
	const struct wplat_ledger *ledger = &feed->tracker.named[0]->ledger;
	double cpu_ns = 0;

	for (u32 k = 1; k <= ledger->peak; k++)
		cpu_ns += (double)k * (double)ledger->levels[k];
	return cpu_ns;
}

/*
 * The kernel adjusts a counter's period until its samples come at the frequency. That takes it a
 * while, and on a CPU that is mostly idle it keeps up the rate with ever shorter periods.
 */
static double time_by_rate(const struct cycle_times *times, const struct cycle_family *family)
{
	const struct description *description = times->description;

	if (!description->of_threads || family->observed_ns < family->nominal_ns / 2 ||
	    family->observed_ns > (double)description->most_cpu_ns)
		return 0;
	return family->observed_ns;
}

void cycle_times_write(struct cycle_times *times, const struct perf_feed *feed)
{
	for (u32 id = 0; id < times->family_of.count; id++)
		times->families.at[times->family_of.at[id]].count +=
			(double)perf_feed_event_sums(feed, id).count;
	for (u32 id = 0; id < times->family_of.count; id++) {
		const struct cycle_family *family = &times->families.at[times->family_of.at[id]];
		double cpu_ns = feed->without_switches ? time_by_rate(times, family) :
							 time_by_switches(feed);

		if (times->family_of.at[id] && family->count > 0 && cpu_ns > 0)
			writer_event_time(times->events->writer, id, cpu_ns / family->count);
	}
}
