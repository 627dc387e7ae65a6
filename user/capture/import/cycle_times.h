/* SPDX-License-Identifier: GPL-2.0-only */
/* How much CPU time the cycles in a perf.data stand for, where there is evidence of that. */
#ifndef WPLAT_CAPTURE_IMPORT_CYCLE_TIMES_H
#define WPLAT_CAPTURE_IMPORT_CYCLE_TIMES_H

#include "capture/import/declared_events.h"
#include "capture/import/description.h"
#include "capture/perf/feed.h"

/* One event of cycles, on every kind of core. */
struct cycle_family {
	double count;
	double nominal_ns;  /* its samples, at the frequency that was asked for */
	double observed_ns; /* the same, but none has more than the time since its thread's last */
};

struct cycle_times {
	const struct declared_events *events;
	const struct description *description;
	u32_vec family_of; /* by id; 0 if it cannot stand for time */
	VEC(struct cycle_family) families;
	struct map latest; /* by family and thread: when it was last sampled */
};

void cycle_times_init(struct cycle_times *times, const struct declared_events *events,
		      const struct description *description);
void cycle_times_deinit(struct cycle_times *times);
/* For each sample, once it is labelled. */
void cycle_times_take(struct cycle_times *times, const struct perf_record *sample);
/* Call it after the last sample. */
void cycle_times_write(struct cycle_times *times, const struct perf_feed *feed);

#endif
