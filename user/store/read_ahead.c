// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "store/read_ahead.h"
#include "util/thread.h"

#define MIN_FILE_SIZE (512U << 10)
#define NR_BUFFERS 16
/* Each handing over may have to wake the other thread. */
#define HANDED_BYTES (128U << 10)

struct read_ahead {
	read_ahead_producer *produce;
	read_ahead_consumer *consume;
	void *context;
	bool has_thread;
	byte_vec filling; /* the producer's */
	bool sees_stop;	  /* the producer's copy of ->stopped */

	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	byte_vec buffers
		[NR_BUFFERS]; /* a ring; those from nr_used to nr_filled are the consumer's */
	size_t nr_filled;
	size_t nr_used;
	bool finished; /* the producer has */
	bool stopped;  /* the consumer has */
};

byte_vec *read_ahead_buffer(struct read_ahead *ahead)
{
	return &ahead->filling;
}

/* The producer gets a used buffer in exchange. */
static void hand_over(struct read_ahead *ahead)
{
	byte_vec full = ahead->filling, *place;

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->stopped && ahead->nr_filled - ahead->nr_used == NR_BUFFERS)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	ahead->sees_stop = ahead->stopped;
	place = &ahead->buffers[ahead->nr_filled++ % NR_BUFFERS];
	ahead->filling = *place;
	*place = full;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
}

static void flush(struct read_ahead *ahead)
{
	byte_vec *items = &ahead->filling;

	if (ahead->sees_stop || !items->count)
		return;
	if (ahead->has_thread)
		hand_over(ahead);
	else
		ahead->sees_stop = !ahead->consume(items->at, items->count, ahead->context);
	items->count = 0;
}

bool read_ahead_pass(struct read_ahead *ahead)
{
	if (!ahead->has_thread || ahead->filling.count >= HANDED_BYTES)
		flush(ahead);
	return !ahead->sees_stop;
}

static void *produce_all(void *context)
{
	struct read_ahead *ahead = context;

	ahead->produce(ahead, ahead->context);
	flush(ahead);
	pthread_mutex_lock(&ahead->lock);
	ahead->finished = true;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
	return NULL;
}

static void consume_all(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	while (!ahead->stopped && (!ahead->finished || ahead->nr_used < ahead->nr_filled)) {
		byte_vec items = ahead->buffers[ahead->nr_used % NR_BUFFERS];
		bool goes_on;

		if (ahead->nr_used == ahead->nr_filled) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}
		pthread_mutex_unlock(&ahead->lock);
		goes_on = ahead->consume(items.at, items.count, ahead->context);
		pthread_mutex_lock(&ahead->lock);
		ahead->stopped = !goes_on;
		ahead->nr_used++;
		pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
}

static bool has_one_cpu(void)
{
	cpu_set_t allowed;

	return !sched_getaffinity(0, sizeof(allowed), &allowed) && CPU_COUNT(&allowed) == 1;
}

bool read_ahead_run(read_ahead_producer *produce, read_ahead_consumer *consume, void *context,
		    size_t file_size)
{
	struct read_ahead ahead = { produce,
				    consume,
				    context,
				    .has_thread = file_size >= MIN_FILE_SIZE && !has_one_cpu(),
				    .lock = PTHREAD_MUTEX_INITIALIZER,
				    .changed = PTHREAD_COND_INITIALIZER };
	pthread_t thread;

	if (ahead.has_thread && !thread_start_without_signals(&thread, 0, produce_all, &ahead)) {
		consume_all(&ahead);
		pthread_join(thread, NULL);
	} else {
		ahead.has_thread = false;
		produce_all(&ahead);
	}
	vec_deinit(&ahead.filling);
	for (int i = 0; i < NR_BUFFERS; i++)
		vec_deinit(&ahead.buffers[i]);
	return !ahead.stopped && !ahead.sees_stop;
}
