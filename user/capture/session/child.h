/* SPDX-License-Identifier: GPL-2.0-only */
/* The command: forked first, and held until the recording is live. */
#ifndef WPLAT_CAPTURE_SESSION_CHILD_H
#define WPLAT_CAPTURE_SESSION_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include "capture/session/invoker.h"

struct child {
	pid_t pid; /* 0 once it has been waited for */
	int channel;
	char **args;
	int status; /* as a shell would give it */
};

/*
 * The child gets @signal_mask, and becomes @user unless that is NULL. If we die or call
 * child_abandon(), it exits without running.
 */
struct error *child_init(struct child *child, char **args, const sigset_t *signal_mask,
			 const struct invoker *user);
/* Returns once the command has been executed, or has failed to be. */
struct error *child_release(struct child *child);
void child_abandon(struct child *child);
/* Returns whether it has ended. */
bool child_reap(struct child *child, bool block);

#endif
