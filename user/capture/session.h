/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording, from choosing an engine to the finished file. */
#ifndef WPLAT_CAPTURE_SESSION_H
#define WPLAT_CAPTURE_SESSION_H

#include "capture/engine.h"
#include "capture/pipeline.h"

struct session {
	const struct capture_options *options;
	struct file_table files;
	struct engine *engine;
	struct error *passed_over; /* why a better engine is not in use, or NULL */
	struct writer *writer;
	struct recorder *recorder;
	struct pipeline pipeline;
	bool running;
	struct error *error;
	byte_vec batch;
	u64 next_checkpoint;

	struct tally tally;
	u64 machine_cpu_ns; /* once finished: of every process but ours, to the clock tick */
};

/* Follow it with session_deinit(), whether or not it succeeds. */
struct error *session_init(struct session *session, const struct capture_options *options);
struct error *session_start(struct session *session, int output_fd);
/*
 * Does the work that is due, then sleeps for a moment, but not past @deadline nor while @fd is
 * readable. Returns false if the recording cannot go on; session_finish() then says why.
 */
bool session_step(struct session *session, int fd, u64 deadline);
struct error *session_finish(struct session *session);
void session_deinit(struct session *session);

#endif
