/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf event on each CPU, whose overflows become stamped samples. */
#ifndef WPLAT_KMOD_SAMPLER_H
#define WPLAT_KMOD_SAMPLER_H

#include <linux/perf_event.h>

struct wplat_recording;

struct wplat_sampler {
	struct perf_event_attr attr; /* sample_period is 0 when nothing is sampled */
	u32 stack_bytes;
	u32 thin_above; /* 0 for never */
	int error;	/* of a CPU's event: it fails START, and after that is only a loss */
};

void wplat_sampler_start(struct wplat_recording *rec, unsigned int number);
void wplat_sampler_stop(struct wplat_recording *rec, unsigned int number);
void wplat_sampler_take(struct wplat_recording *rec, struct pt_regs *regs);

#endif
