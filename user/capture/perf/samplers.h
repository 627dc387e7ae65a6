/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's declared events, which all write to their CPU's ring of samples. */
#ifndef WPLAT_CAPTURE_PERF_SAMPLERS_H
#define WPLAT_CAPTURE_PERF_SAMPLERS_H

#include "capture/base/options.h"
#include "capture/event/perf_ring.h"
#include "util/map.h"

struct sampler {
	const struct event *event;
	struct perf_event_attr attr;
	u64 hidden_kernel_period; /* a clock's period, if we were refused kernel samples */
};

struct open_sampler {
	int fd;
	int ring_fd;
	u32 id;
};

/* All zeros is an empty set. */
struct samplers {
	VEC(struct sampler) all; /* by the event's id in the recording */
	VEC(struct open_sampler) open;
	struct map by_kernel_id; /* to that id + 1 */
};

/* @common says what each sample holds, and whether the events are inherited or wait to start. */
void samplers_describe(struct samplers *samplers, const event_vec *events,
		       const struct perf_event_attr *common);
/* @owner describes the event that @ring_fd belongs to. */
struct error *samplers_open(struct samplers *samplers, const struct capture_options *options,
			    const struct perf_event_attr *owner, u32 cpu, int ring_fd);
void samplers_close(struct samplers *samplers);
void samplers_deinit(struct samplers *samplers);
void samplers_enable(const struct samplers *samplers, bool enable);

/* NULL if it is no sample of theirs. */
const struct sampler *samplers_find(const struct samplers *samplers,
				    const struct perf_event_header *header);
/* How many of their records that ring had no room for. */
u64 samplers_nr_lost(const struct samplers *samplers, int ring_fd);

#endif
