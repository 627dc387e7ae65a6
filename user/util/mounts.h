/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the file systems that a server must answer for from the rest, without asking them. */
#ifndef WPLAT_UTIL_MOUNTS_H
#define WPLAT_UTIL_MOUNTS_H

#include "util/base.h"

/*
 * Returns 0 if the file at @handle is on a disk or in memory, and otherwise a number that stands
 * for its file system. @pid is a process that can see the mount, or 0.
 */
u64 mount_server_of(int handle, u32 pid);

#endif
