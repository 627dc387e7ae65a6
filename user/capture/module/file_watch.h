/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the module which file systems to watch, and gives its FILE records absolute paths. */
#ifndef WPLAT_CAPTURE_MODULE_FILE_WATCH_H
#define WPLAT_CAPTURE_MODULE_FILE_WATCH_H

#include "capture/base/batch.h"
#include "capture/module/link.h"
#include "capture/module/mount_table.h"

struct file_watch {
	struct module_link *link;
	int recording_fd;
	int mounts_fd; /* polls as POLLERR when the recorder's mounts have changed */
	struct mount_table mounts;
	struct map namespaces; /* those scanned since namespaces_since */
	u64 namespaces_since;
	/* Programs that were opened to be run, each until its process's EXEC record comes. */
	VEC(struct pending_run {
		u32 pid;
		char *path;
	})
	runs;
	u64 nr_lost; /* to be added to the module's WPLAT_LOSS_FILE */
};

/* The recording is configured with WPLAT_F_FILES. */
struct error *file_watch_create(struct module_link *link, int recording_fd,
				struct file_watch **created);
void file_watch_destroy(struct file_watch *watch);
void file_watch_scan_own_mounts(struct file_watch *watch);
/* Takes every record of the rings, after all but a FILE record have been added to @batch. */
void file_watch_take(struct file_watch *watch, const struct wplat_record *record, byte_vec *batch);

#endif
