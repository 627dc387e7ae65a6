/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf event on each CPU, whose overflows become stamped samples. */
#ifndef WPLAT_KMOD_SAMPLER_H
#define WPLAT_KMOD_SAMPLER_H

struct pt_regs;
struct wplat_recording;

void wplat_sampler_start(struct wplat_recording *rec, unsigned int number);
void wplat_sampler_disable(struct wplat_recording *rec, unsigned int number);
void wplat_sampler_stop(struct wplat_recording *rec, unsigned int number);
void wplat_sampler_take(struct wplat_recording *rec, struct pt_regs *regs);

#endif
