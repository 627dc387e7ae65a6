// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>

#include "capture/sleepers/looks.h"
#include "capture/sleepers/watcher.h"

/* Looks may take this long in a row, and after that a thirtieth of the time, within the limits. */
#define BURST (300 * NS_PER_MS)
#define REST_RATIO 30
#define SHORTEST_REST (200 * NS_PER_MS)
#define LONGEST_REST (5 * NS_PER_S)
/* Past this, a look waits for its records to be collected. */
#define MAX_UNCOLLECTED (8 << 20)

struct watcher {
	const struct target *target;
	pthread_t thread;
	bool started;
	member_vec first;
	byte_vec collected;
	/* The thread's alone. */
	struct looks looks;
	u64 repaid; /* when the looks so far will no longer count */

	pthread_mutex_t lock; /* covers the rest */
	pthread_cond_t changed;
	struct map followed;
	byte_vec records;
	bool finishing;
	bool abandoned; /* nothing more will be collected */
	bool finished;
};

static void list(struct watcher *watcher, member_vec *members, u32 but)
{
	u32_vec followed = {};
	size_t kept = 0;

	pthread_mutex_lock(&watcher->lock);
	members_prune(&watcher->followed, &followed);
	pthread_mutex_unlock(&watcher->lock);
	members_list(members, watcher->target, &followed);
	vec_for_each(member, members)
		if (member->pid != but)
			members->at[kept++] = *member;
	members->count = kept;
	vec_deinit(&followed);
}

struct watcher *watcher_create(const struct capture_options *options)
{
	struct watcher *watcher = xnew(struct watcher);

	*watcher = (struct watcher){
		.target = &options->target,
		.looks.options = options,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	members_follow(&watcher->followed, watcher->target);
	list(watcher, &watcher->first, watcher->target->command);
	return watcher;
}

static void hand_over(byte_vec *records, void *context)
{
	struct watcher *watcher = context;

	pthread_mutex_lock(&watcher->lock);
	while (watcher->records.count > MAX_UNCOLLECTED && !watcher->abandoned) {
		pthread_cond_broadcast(&watcher->changed);
		pthread_cond_wait(&watcher->changed, &watcher->lock);
	}
	if (records->count && !watcher->abandoned)
		bytes_append(&watcher->records, records->at, records->count);
	pthread_mutex_unlock(&watcher->lock);
	records->count = 0;
}

/* Returns whether the next look is the last. */
static bool rest(struct watcher *watcher)
{
	u64 end = MAX(clock_now() + SHORTEST_REST,
		      watcher->repaid - MIN(watcher->repaid, BURST * REST_RATIO));
	struct timespec until = { (time_t)(end / NS_PER_S), (long)(end % NS_PER_S) };
	bool final;

	pthread_mutex_lock(&watcher->lock);
	while (!watcher->finishing && clock_now() < end)
		pthread_cond_clockwait(&watcher->changed, &watcher->lock, CLOCK_MONOTONIC, &until);
	final = watcher->finishing;
	pthread_mutex_unlock(&watcher->lock);
	return final;
}

static void look(struct watcher *watcher, bool final, u32 but)
{
	member_vec members = {};
	u64 began = clock_now(), now;

	list(watcher, &members, but);
	looks_take(&watcher->looks, &members, final, hand_over, watcher);
	vec_deinit(&members);
	now = clock_now();
	watcher->repaid = MIN(MAX(watcher->repaid, began) + (now - began) * REST_RATIO,
			      now + BURST * REST_RATIO + LONGEST_REST);
}

/* At first the command is only waiting for us to let it go. */
static void *work(void *context)
{
	struct watcher *watcher = context;

	look(watcher, false, watcher->target->command);
	while (!rest(watcher))
		look(watcher, false, 0);
	look(watcher, true, 0);
	pthread_mutex_lock(&watcher->lock);
	watcher->finished = true;
	pthread_cond_broadcast(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
	return NULL;
}

struct error *watcher_start(struct watcher *watcher, u64 began, byte_vec *batch)
{
	vec_for_each(member, &watcher->first) {
		struct record_present *record =
			batch_add(batch, RECORD_PRESENT, began, sizeof(*record));

		record->pid = member->pid;
		record->tid = member->tid;
		memcpy(record->comm, member->comm, sizeof(record->comm));
	}
	vec_deinit(&watcher->first);
	errno = pthread_create(&watcher->thread, NULL, work, watcher);
	watcher->started = !errno;
	return errno ? error_from_errno("cannot start the thread that looks for sleepers") : NULL;
}

void watcher_collect(struct watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	watcher->collected = watcher->records;
	watcher->records = (byte_vec){};
	if (watcher->collected.count > MAX_UNCOLLECTED)
		pthread_cond_broadcast(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
}

/* A sleeper's record must come before the wait that ends that sleep, and after the one before. */
static void interleave(byte_vec *batch, const byte_vec *seen)
{
	const u8 *next = seen->at, *end = seen->at + seen->count;
	byte_vec merged = {};

	vec_reserve(&merged, batch->count + seen->count);
	batch_for_each(record, batch) {
		const struct wplat_record_wait *wait = (const void *)record;
		u64 time = record->type == WPLAT_RECORD_WAIT ? wait->resumed : record->time;
		const u8 *first = next;

		while (next < end && ((const struct wplat_record *)next)->time < time)
			next += ((const struct wplat_record *)next)->size;
		bytes_append(&merged, first, next - first);
		bytes_append(&merged, record, record->size);
	}
	bytes_append(&merged, next, end - next);
	vec_deinit(batch);
	*batch = merged;
}

void watcher_merge(struct watcher *watcher, byte_vec *batch)
{
	pthread_mutex_lock(&watcher->lock);
	members_take(&watcher->followed, watcher->target, batch);
	pthread_mutex_unlock(&watcher->lock);
	if (watcher->collected.count)
		interleave(batch, &watcher->collected);
	vec_deinit(&watcher->collected);
}

bool watcher_finish(struct watcher *watcher)
{
	bool finished;

	pthread_mutex_lock(&watcher->lock);
	watcher->finishing = true;
	pthread_cond_broadcast(&watcher->changed);
	while (watcher->started && !watcher->finished && watcher->records.count <= MAX_UNCOLLECTED)
		pthread_cond_wait(&watcher->changed, &watcher->lock);
	finished = watcher->finished || !watcher->started;
	pthread_mutex_unlock(&watcher->lock);
	return finished;
}

void watcher_destroy(struct watcher *watcher)
{
	if (!watcher)
		return;
	pthread_mutex_lock(&watcher->lock);
	watcher->finishing = watcher->abandoned = true;
	pthread_cond_broadcast(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
	if (watcher->started)
		pthread_join(watcher->thread, NULL);
	looks_deinit(&watcher->looks);
	map_deinit(&watcher->followed);
	vec_deinit(&watcher->first);
	vec_deinit(&watcher->records);
	free(watcher);
}
