/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of /proc that take a process's mmap_lock or exec lock, which it may hold while it waits
 * for a file server. These fail with ETIMEDOUT instead of waiting with it.
 */
#ifndef WPLAT_UTIL_PROC_MEMORY_H
#define WPLAT_UTIL_PROC_MEMORY_H

#include "util/base.h"

/* Whatever cannot be read is NULL. */
struct proc_program {
	char *args;
	size_t args_size;
	char *path;
	char *cwd;
	char *comm; /* read last, and with its newline */
};

/* Returns false, and leaves all zeros, only if it timed out. */
bool proc_program_init(struct proc_program *program, u32 pid, bool with_args);
void proc_program_deinit(struct proc_program *program);
/* When it was forked, on clock_now()'s clock and at most a tick early. 0 if it has gone. */
u64 proc_read_start(u32 pid);
/* The caller frees it. */
char *proc_read_maps(u32 pid);
/* The link to the file that is mapped there, or with @end 0 to the program. The caller frees it. */
char *proc_mapped_path(u32 pid, u64 start, u64 end);
/* An O_PATH descriptor for that file. */
int proc_find_mapped(u32 pid, u64 start, u64 end);

#endif
