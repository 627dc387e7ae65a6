/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks up a path that another user controls. */
#ifndef WPLAT_UTIL_PATH_WALK_H
#define WPLAT_UTIL_PATH_WALK_H

#include "util/base.h"

/*
 * Returns an O_PATH descriptor for @path under the root of @pid, or with @pid 0 under ours. Links
 * and ".." stay inside that root. Only links that are root's or our own are followed: any other
 * gives ELOOP.
 *
 * Unless @server is NULL, it stops with EWOULDBLOCK before it would ask a file server, and sets
 * *@server as mount_server_of() does.
 */
int path_walk(u32 pid, const char *path, u64 *server);
/* Walks @path under our root, and opens it as file_reopen_regular() does. */
int path_open_regular(const char *path);

#endif
