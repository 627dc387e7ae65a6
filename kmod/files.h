/* SPDX-License-Identifier: GPL-2.0-only */
/* Reports the regular files that a recording's threads write, read and run. */
#ifndef WPLAT_KMOD_FILES_H
#define WPLAT_KMOD_FILES_H

#include <linux/errno.h>

struct wplat_recording;

#ifdef CONFIG_FSNOTIFY

int wplat_files_create(struct wplat_recording *rec);
/* These need rec->files. */
int wplat_files_watch(struct wplat_recording *rec, const char *fs_type);
void wplat_files_stop(struct wplat_recording *rec);
void wplat_files_destroy(struct wplat_recording *rec);

#else

static inline int wplat_files_create(struct wplat_recording *rec)
{
	return -EOPNOTSUPP;
}

static inline int wplat_files_watch(struct wplat_recording *rec, const char *fs_type)
{
	return -EOPNOTSUPP;
}

static inline void wplat_files_stop(struct wplat_recording *rec)
{
}

static inline void wplat_files_destroy(struct wplat_recording *rec)
{
}

#endif

#endif
