/* SPDX-License-Identifier: GPL-2.0-only */
/* What record and stat share: a target, its command, and a session on it from start to end. */
#ifndef WPLAT_CMD_JOB_H
#define WPLAT_CMD_JOB_H

#include "capture/session.h"
#include "cmd/signals.h"
#include "cmd/target.h"

struct job {
	u64 duration;
	bool quiet;
	bool keep_root;
	struct target_request request;
	struct capture_options options;

	struct signals signals;
	bool under_sudo;
	struct invoker invoker;
	struct child child;
	struct session session;
	bool interrupted;
};

extern const struct option_spec job_options[];

/* Takes ours and the target's. Returns whether @key was one of them. */
bool job_take_option(struct job *job, struct cmdline *line, int key);
/* The rest of the line is the command. */
void job_settle(struct job *job, struct cmdline *line);

struct error *job_init(struct job *job);
void job_deinit(struct job *job);
/* Forks a command, which is held, as the user who ran wplat. */
struct error *job_hold(struct job *job, struct child *child, char **command);

/* A run. It can be repeated, and each job_prepare() is followed by job_end(). */
struct error *job_prepare(struct job *job);
/* Starts the session, as session_start() does, and then the command. */
struct error *job_go_live(struct job *job, int output_fd);
/* Works for a moment, but not past @deadline. Returns whether the run goes on. */
bool job_step(struct job *job, u64 deadline);
/* Waits for the command, and returns its status. */
int job_end(struct job *job);

#endif
