/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that may block for good, made where they can be left behind. */
#ifndef WPLAT_UTIL_STALL_H
#define WPLAT_UTIL_STALL_H

#include "util/base.h"

/*
 * The limits count only the time for which a call is blocked, so a busy CPU does not make it
 * fail. When many calls are slow, the limits shrink, which bounds the sum of the waits too.
 */
#define STALL_THREAD_LIMIT (250 * NS_PER_MS)
#define STALL_PROCESS_LIMIT (2 * NS_PER_S)

/*
 * For a wait that a fatal signal ends: calls @run on another thread. If that stalls, it returns
 * false, and @data then belongs to @discard, which is called in the end. For as long as a call is
 * stalled, others with the same @key fail at once.
 */
bool stall_call_in_thread(u64 key, void (*run)(void *data), void (*discard)(void *data),
			  void *data);

/*
 * For any wait. Not even SIGKILL ends a request that a FUSE server has accepted, and a thread that
 * made one would keep the whole process from exiting. So this calls @run in a child process that
 * has no descriptor but @fd. It must close what it opens.
 * The @size bytes at @data are copied back. Returns false if it stalls, and calls with the same
 * @key then fail at once for a while. Only one thread may use it.
 */
bool stall_call_in_process(u64 key, void (*run)(void *data), void *data, size_t size, int fd);

/* Waits for @fd to be ready, unless @pid is blocked for STALL_PROCESS_LIMIT first. */
bool stall_wait_for(int fd, u32 pid);

#endif
