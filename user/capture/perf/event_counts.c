// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/event_counts.h"

/* Without ids, a counter is known by its event and its CPU. */
static u32 number_of(struct event_counter *counter, const struct perf_record *record, u64 id,
		     u32 index)
{
	id = id ?: 1ULL << 63 | (u64)(record->event + index) << 32 | record->cpu;
	if (!map_get(&counter->ids, id))
		map_set(&counter->ids, id, counter->ids.count + 1);
	return map_get(&counter->ids, id);
}

/* An inherited counter is read for its thread alone, and starts again if that id is used again. */
static u64 delta_of(struct event_counter *counter, const struct perf_record *record, u32 number,
		    u64 value)
{
	u64 key = (u64)number << 32 | (record->attr->inherit ? record->tid : 0);
	u64 before = map_get(&counter->readings, key);

	map_set(&counter->readings, key, value);
	return value >= before ? value - before : value;
}

void event_counter_read(struct event_counter *counter, const struct perf_record *record,
			struct sample_counts *counts)
{
	struct cursor in = record->counts;
	struct perf_count count;

	counts->event = record->event;
	counts->nr_counts = 1;
	counts->counts[0] = record->period;
	for (u32 i = 0;
	     i < FORMAT_MAX_GROUP && in.left && perf_counts_next(&in, record->attr, &count); i++) {
		counts->counts[i] = delta_of(counter, record,
					     number_of(counter, record, count.id, i), count.value);
		counts->nr_counts = i + 1;
	}
}

void event_counter_add(struct event_counter *counter, const struct sample_counts *counts)
{
	for (u32 i = 0; i < counts->nr_counts; i++) {
		struct event_sums *sums = vec_slot(&counter->sums, counts->event + i);

		sums->nr_samples += !i || counts->counts[i];
		sums->count += counts->counts[i];
	}
}

void event_counter_sweep(struct event_counter *counter, const struct map *threads)
{
	u64_vec gone = {};

	map_for_each(slot, &counter->readings)
		if ((u32)slot->key && !map_get(threads, (u32)slot->key))
			*vec_push(&gone) = slot->key;
	vec_for_each(key, &gone)
		map_set(&counter->readings, *key, 0);
	vec_deinit(&gone);
}

void event_counter_deinit(struct event_counter *counter)
{
	map_deinit(&counter->readings);
	map_deinit(&counter->ids);
	vec_deinit(&counter->sums);
}
