/* SPDX-License-Identifier: GPL-2.0-only */
/* What record and stat share: a target, its command, and a session on it from start to end. */
#ifndef WPLAT_CMD_INVOCATION_H
#define WPLAT_CMD_INVOCATION_H

#include "capture/session/session.h"
#include "cmd/signals.h"
#include "cmd/target.h"

struct invocation {
	u64 duration;
	bool quiet;
	bool keep_root;
	bool retains;
	struct target_request request;
	struct capture_options options;

	struct signals signals;
	bool under_sudo;
	struct invoker invoker;
	struct child child;
	struct segmenter *segmenter; /* with ->retains: for the session, in the place of a file */
	struct session session;
	bool interrupted;
};

extern const struct option_spec invocation_options[];

/* Takes ours and the target's. Returns whether @key was one of them. */
bool invocation_take_option(struct invocation *invocation, struct cmdline *line, int key);
/* The rest of the line is the command. */
void invocation_settle(struct invocation *invocation, struct cmdline *line);

/* @output is the path that it will write to, or NULL for standard output. */
struct error *invocation_init(struct invocation *invocation, const char *output);
void invocation_deinit(struct invocation *invocation);
/* Forks a command, which is held, as the user who ran wplat. */
struct error *invocation_hold(struct invocation *invocation, struct child *child, char **command);

/* A run. It can be repeated, and each invocation_prepare() is followed by invocation_end(). */
struct error *invocation_prepare(struct invocation *invocation);
/* Starts the session, as session_start() does, and then the command. */
struct error *invocation_go_live(struct invocation *invocation, int output_fd);
/* Works for a moment, but not past @deadline. Returns whether the run goes on. */
bool invocation_step(struct invocation *invocation, u64 deadline);
/* Waits for the command, and returns its status. */
int invocation_end(struct invocation *invocation);

#endif
