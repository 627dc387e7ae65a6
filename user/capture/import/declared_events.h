/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a perf.data's events its recording has, and under which ids. */
#ifndef WPLAT_CAPTURE_IMPORT_DECLARED_EVENTS_H
#define WPLAT_CAPTURE_IMPORT_DECLARED_EVENTS_H

#include "capture/import/contents.h"
#include "store/events.h"
#include "store/writer.h"

struct declared_event {
	u32 id;
	u32 nr_counters; /* of a group that its samples read, with itself; otherwise 0 */
	u32 own_counter; /* its place among them */
};

struct declared_events {
	const struct perf_file *file;
	const struct contents *contents;
	struct writer *writer;
	struct declared_event *by_index; /* as in the file */
	u32_vec indexes;		 /* by id */
	u64 most_cpu_ns;
	byte_vec counts;
};

/* A clock whose samples add up to more than @most_cpu_ns is declared as a count. */
void declared_events_init(struct declared_events *events, const struct perf_file *file,
			  const struct contents *contents, u64 most_cpu_ns, struct writer *writer);
void declared_events_deinit(struct declared_events *events);
enum event_unit declared_events_unit(const struct declared_events *events, u32 index);
/* Gives a sample its id, its period, and counters in the order of their ids. */
void declared_events_label(struct declared_events *events, u32 index, struct perf_record *sample);

#endif
