/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each file one absolute path, whichever mount or root a process reached it by. */
#ifndef WPLAT_CAPTURE_MODULE_MOUNT_TABLE_H
#define WPLAT_CAPTURE_MODULE_MOUNT_TABLE_H

#include "util/map.h"

/* All zeros is an empty table. */
struct mount_table {
	struct map by_device; /* the mounts of each, the preferred one first */
	u64 nr_own_scans;
};

/*
 * Takes in the text of a mountinfo file, which it overwrites, and adds the types that it names to
 * @types. @own is for the recorder's own mounts. A file keeps its path while its mount lasts.
 */
void mount_table_scan(struct mount_table *table, char *text, bool own, struct interner *types);
/* False in a chroot whose top is not a mount point: mountinfo leaves that file system out. */
bool mount_table_has_root(const struct mount_table *table);
/* @path is from the top of the file system. NULL if no mount reaches it. The caller frees it. */
char *mount_table_resolve(const struct mount_table *table, u32 device, const char *path);
void mount_table_deinit(struct mount_table *table);

#endif
