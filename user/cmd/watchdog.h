/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Signals are blocked while a job runs, so an output that hangs would make wplat deaf to them. This
 * thread ends the process once it has been asked to stop and its output has stopped moving.
 */
#ifndef WPLAT_CMD_WATCHDOG_H
#define WPLAT_CMD_WATCHDOG_H

#include "cmd/signals.h"

/* @path is NULL for standard output. @duration, if any, also limits the wait to open it. */
struct error *watchdog_start(const struct signals *signals, const char *path, u64 duration);
void watchdog_note_open(int fd);
/* A run that ends at @deadline, or UINT64_MAX. A signal that we die of goes to @command first. */
void watchdog_note_run(u64 deadline, pid_t command);
/* A signal that asks to stop has been taken off the queue. */
void watchdog_note_signal(void);

#endif
