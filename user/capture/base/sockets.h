/* SPDX-License-Identifier: GPL-2.0-only */
/* Names a process's sockets as the module does, from the tables in /proc/PID/net. */
#ifndef WPLAT_CAPTURE_BASE_SOCKETS_H
#define WPLAT_CAPTURE_BASE_SOCKETS_H

#include "util/map.h"

/* All zeros has read no table. */
struct sockets {
	struct map namespaces; /* those whose tables have been read */
	struct map by_inode;   /* 1 + an index into the names */
	struct interner names;
};

/* NULL if it is in no table, as they were when first read. It lasts until the next call. */
const char *sockets_name(struct sockets *sockets, u32 pid, u64 inode);
/* It leaves all zeros. */
void sockets_deinit(struct sockets *sockets);

#endif
