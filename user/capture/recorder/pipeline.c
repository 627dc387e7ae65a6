// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/recorder/pipeline.h"

/* Past this the rings fill instead, where the loss is counted. */
#define MAX_BACKLOG (64 << 20)
#define MAX_SPARES 12
#define QUIET_SPARES 2 /* a drain and a checkpoint can come together */
/* So many small batches in a row end a heavy stream. */
#define LULL_BATCHES 16
#define MAX_QUIET_SPARE (8 << 20)

/* Giving back its pages takes a while. */
static void free_unlocked(struct pipeline *pipeline, byte_vec batch)
{
	pthread_mutex_unlock(&pipeline->lock);
	vec_deinit(&batch);
	pthread_mutex_lock(&pipeline->lock);
}

/*
 * A new batch would be copied each time that it grew, and its pages faulted in. While the stream is
 * heavy, several are kept whatever their size, and after that a few small ones.
 */
static void recycle(struct pipeline *pipeline, byte_vec *batch)
{
	bool heavy;

	if (batch->count > MAX_QUIET_SPARE / 2)
		pipeline->heavy_for = LULL_BATCHES;
	else if (pipeline->heavy_for)
		pipeline->heavy_for--;
	heavy = pipeline->heavy_for > 0;
	while (pipeline->spares.count >= (heavy ? MAX_SPARES : QUIET_SPARES))
		free_unlocked(pipeline, pipeline->spares.at[--pipeline->spares.count]);
	batch->count = 0;
	if (heavy || batch->capacity <= MAX_QUIET_SPARE)
		*vec_push(&pipeline->spares) = *batch;
	else
		free_unlocked(pipeline, *batch);
}

static void *work(void *context)
{
	struct pipeline *pipeline = context;

	pthread_mutex_lock(&pipeline->lock);
	while (pipeline->waiting.count || !pipeline->closing) {
		__typeof__(pipeline->waiting) batches = pipeline->waiting;

		if (!batches.count) {
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
			continue;
		}
		memset(&pipeline->waiting, 0, sizeof(pipeline->waiting));
		vec_for_each(batch, &batches) {
			struct error *error = pipeline->error;
			size_t size = batch->count;

			pthread_mutex_unlock(&pipeline->lock);
			error = error ?: recorder_take(pipeline->recorder, batch);
			pthread_mutex_lock(&pipeline->lock);
			recycle(pipeline, batch);
			pipeline->error = error;
			pipeline->progress = *recorder_progress(pipeline->recorder);
			pipeline->backlog -= size;
			pthread_cond_broadcast(&pipeline->changed);
		}
		vec_deinit(&batches);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

struct error *pipeline_init(struct pipeline *pipeline, struct recorder *recorder)
{
	*pipeline = (struct pipeline){
		.recorder = recorder,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	errno = pthread_create(&pipeline->thread, NULL, work, pipeline);
	return errno ? error_from_errno("cannot start the recorder's thread") : NULL;
}

void pipeline_submit(struct pipeline *pipeline, byte_vec *batch)
{
	if (!batch->count)
		return;
	pthread_mutex_lock(&pipeline->lock);
	while (pipeline->backlog > MAX_BACKLOG)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	pipeline->backlog += batch->count;
	*vec_push(&pipeline->waiting) = *batch;
	*batch = pipeline->spares.count ? pipeline->spares.at[--pipeline->spares.count] :
					  (byte_vec){};
	pthread_mutex_unlock(&pipeline->lock);
	pthread_cond_broadcast(&pipeline->changed);
}

bool pipeline_status(struct pipeline *pipeline, struct recorder_progress *progress)
{
	bool working;

	pthread_mutex_lock(&pipeline->lock);
	*progress = pipeline->progress;
	working = !pipeline->error;
	pthread_mutex_unlock(&pipeline->lock);
	return working;
}

struct error *pipeline_deinit(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->closing = true;
	pthread_cond_broadcast(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	pthread_join(pipeline->thread, NULL);
	vec_for_each(spare, &pipeline->spares)
		vec_deinit(spare);
	vec_deinit(&pipeline->spares);
	return pipeline->error;
}
