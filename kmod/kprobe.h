/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's probes on the kernel's functions. The recording's mutex covers them. */
#ifndef WPLAT_KMOD_KPROBE_H
#define WPLAT_KMOD_KPROBE_H

#include <linux/errno.h>

struct wplat_probe;
struct wplat_recording;

#ifdef CONFIG_KRETPROBES

int wplat_kprobes_add(struct wplat_recording *rec, const char *symbol,
		      const struct wplat_probe *probes, unsigned int count);
void wplat_kprobes_count_misses(struct wplat_recording *rec);
void wplat_kprobes_remove(struct wplat_recording *rec);

#else

static inline int wplat_kprobes_add(struct wplat_recording *rec, const char *symbol,
				    const struct wplat_probe *probes, unsigned int count)
{
	return -EOPNOTSUPP;
}

static inline void wplat_kprobes_count_misses(struct wplat_recording *rec)
{
}

static inline void wplat_kprobes_remove(struct wplat_recording *rec)
{
}

#endif

#endif
