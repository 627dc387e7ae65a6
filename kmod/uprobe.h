/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's probes in programs and libraries. */
#ifndef WPLAT_KMOD_UPROBE_H
#define WPLAT_KMOD_UPROBE_H

#include <linux/errno.h>

struct file;
struct wplat_probe;
struct wplat_recording;

#ifdef CONFIG_UPROBES

int wplat_uprobes_add(struct wplat_recording *rec, struct file *file,
		      const struct wplat_probe *probes, unsigned int count);
/* These do nothing if none was ever added. */
void wplat_uprobes_reapply(struct wplat_recording *rec);
void wplat_uprobes_remove(struct wplat_recording *rec);
void wplat_uprobes_destroy(struct wplat_recording *rec);

#else

static inline int wplat_uprobes_add(struct wplat_recording *rec, struct file *file,
				    const struct wplat_probe *probes, unsigned int count)
{
	return -EOPNOTSUPP;
}

static inline void wplat_uprobes_reapply(struct wplat_recording *rec)
{
}

static inline void wplat_uprobes_remove(struct wplat_recording *rec)
{
}

static inline void wplat_uprobes_destroy(struct wplat_recording *rec)
{
}

#endif

#endif
