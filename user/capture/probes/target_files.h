/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens each program and library of the target once: before it starts, and as it maps more. */
#ifndef WPLAT_CAPTURE_PROBES_TARGET_FILES_H
#define WPLAT_CAPTURE_PROBES_TARGET_FILES_H

#include "capture/base/options.h"
#include "capture/probes/code_file.h"

struct target_files {
	const struct capture_options *options;
	code_file_vec fresh;	/* not yet handed over */
	struct interner seen;	/* by device, inode and time of change */
	struct interner remote; /* mappings of files on servers, which cost a process to open */
	struct map scanned;	/* the processes that the latest scan found */
	u32 held;
	bool open_ended; /* other code may yet be loaded */
};

/* Opens what the command will run, and what the target's processes have mapped. @held is as for prober_create(). */
void target_files_init(struct target_files *files, const struct capture_options *options, u32 held);
void target_files_deinit(struct target_files *files);
/* Adds a file that the user has named, wherever it can be found now. It may set *@status. */
void target_files_add_named(struct target_files *files, const char *name, struct stat *status);
void target_files_add_mapped(struct target_files *files, const struct mapping_notice *notice);
/* Looks again at the target's processes: one that joins a cgroup maps nothing as it does. */
void target_files_scan(struct target_files *files);
/* The caller owns the files. Programs come first. */
code_file_vec target_files_take(struct target_files *files);

#endif
