/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the recorder on a thread of its own, so that parsing a binary never holds up the rings. */
#ifndef WPLAT_CAPTURE_RECORDER_PIPELINE_H
#define WPLAT_CAPTURE_RECORDER_PIPELINE_H

#include <pthread.h>

#include "capture/recorder/recorder.h"

struct pipeline {
	pthread_t thread;
	struct recorder *recorder;

	pthread_mutex_t lock; /* covers the rest */
	pthread_cond_t changed;
	VEC(byte_vec) waiting;
	VEC(byte_vec) spares;
	size_t backlog; /* bytes that are waiting or being worked on */
	u32 heavy_for;	/* batches, unless another large one comes */
	bool closing;
	struct recorder_progress progress;
	struct error *error; /* after it, batches are thrown away */
};

struct error *pipeline_init(struct pipeline *pipeline, struct recorder *recorder);
/* Takes the batch and leaves an empty one. Waits while the backlog is at its limit. */
void pipeline_submit(struct pipeline *pipeline, byte_vec *batch);
/* Returns false if writing has failed. */
bool pipeline_status(struct pipeline *pipeline, struct recorder_progress *progress);
/* Waits for all that was submitted. ->progress is then final. */
struct error *pipeline_deinit(struct pipeline *pipeline);

#endif
