/* SPDX-License-Identifier: GPL-2.0-only */
/* For several calls of path_walk() in one process's root, which is then opened once. */
#ifndef WPLAT_UTIL_PATH_ROOT_H
#define WPLAT_UTIL_PATH_ROOT_H

#include "util/base.h"

/* It keeps a mount busy, so it should not be held for long. */
struct path_root {
	u32 pid;
	int fd;
	int failure; /* the error number, if it could not be opened */
	u64 server;
};

/* With @local_only, each walk must be given a @server. */
void path_root_init(struct path_root *root, u32 pid, bool local_only);
int path_root_walk(const struct path_root *root, const char *path, u64 *server);
void path_root_deinit(struct path_root *root);

#endif
