/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording or count, from choosing an engine to the finished file or totals. */
#ifndef WPLAT_CAPTURE_SESSION_SESSION_H
#define WPLAT_CAPTURE_SESSION_SESSION_H

#include <sys/resource.h>

#include "capture/probes/prober.h"
#include "capture/recorder/pipeline.h"
#include "capture/session/calibration.h"
#include "capture/session/counters.h"
#include "capture/session/engine_choice.h"
#include "capture/session/stat_sink.h"
#include "capture/session/usable_cpus.h"
#include "capture/sleepers/watcher.h"

struct session {
	const struct capture_options *options;
	struct file_table files;
	struct engine *engine;
	struct error *passed_over; /* why a better engine is not in use, or NULL */
	struct rlimit file_limit;  /* as it was */
	struct counters counters;
	struct stat_sink *stat_sink; /* in the place of the next three, if there is no file */
	struct writer *writer;
	struct recorder *recorder;
	struct pipeline pipeline;
	struct python_reader *python;
	struct watcher *watcher; /* only with --off-cpu */
	struct calibration calibration;
	struct prober *prober; /* only with --span */
	bool stopped;	       /* the engine is */
	bool running;	       /* the pipeline is */
	bool finished;
	struct usable_cpus usable_cpus;
	struct runtime_files *runtime_files; /* NULL, or one that it was given to own */
	struct segmenter *segmenter;	     /* NULL, or one that gives the writers */
	struct error *error;
	byte_vec batch;
	u64 next_checkpoint;

	struct recorder_progress progress;
	u64 machine_cpu_ns; /* once finished: of every process but ours, to the clock tick */
};

/* Follow it with session_deinit(), whether or not it succeeds. */
struct error *session_init(struct session *session, const struct capture_options *options);
/* Between the two, if there are spans. @held is the command's process, or 0. */
struct error *session_place_probes(struct session *session, u32 held);
/* With an @output_fd of -1, and no ->segmenter, there are only totals. */
struct error *session_start(struct session *session, int output_fd);
/*
 * Does the work that is due, then sleeps for a moment, but not past @deadline nor while @fd is
 * readable. Returns false if the recording cannot go on; session_finish() then says why.
 */
bool session_step(struct session *session, int fd, u64 deadline);
/* Adds an info record to the file. */
void session_note(struct session *session, const char *key, const char *value);
/* Without a file: the totals since the last call. Returns the time from the start to their end. */
u64 session_take_totals(struct session *session, struct totals *totals);
struct error *session_finish(struct session *session);
/* It leaves all zeros, on which it does nothing. */
void session_deinit(struct session *session);

#endif
