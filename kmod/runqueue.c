// SPDX-License-Identifier: GPL-2.0-only
#include "compat/bandwidth.h"
#include "runqueue.h"
#include "scope.h"

static bool same_name(const char *a, const char *b)
{
	return !memcmp(a, b, WPLAT_COMM_LEN);
}

void wplat_runqueue_note_occupant(struct wplat_runqueue *queue, struct task_struct *task,
				  const char comm[WPLAT_COMM_LEN])
{
	struct wplat_occupant *occupant =
		&queue->occupants[queue->latest % WPLAT_RUNQUEUE_OCCUPANTS];
	u64 id = is_idle_task(task) ? 0 : cgroup_id(wplat_task_cgroup(task));

	if (occupant->cgroup_id == id && same_name(occupant->comm, comm))
		return;
	occupant = &queue->occupants[(queue->latest + 1) % WPLAT_RUNQUEUE_OCCUPANTS];
	WRITE_ONCE(occupant->since, wplat_now());
	WRITE_ONCE(occupant->cgroup_id, id);
	memcpy(occupant->comm, comm, WPLAT_COMM_LEN);
	/* Pairs with wplat_runqueue_share_out(). */
	smp_store_release(&queue->latest, queue->latest + 1);
}

static bool holds_back(const struct wplat_throttle *throttle, struct task_struct *task)
{
	struct cgroup *cgroup = wplat_compat_cpu_cgroup(task, READ_ONCE(throttle->level));

	return cgroup && cgroup_id(cgroup) == READ_ONCE(throttle->cgroup_id);
}

void wplat_runqueue_end_throttles(struct wplat_runqueue *queue, struct task_struct *task)
{
	unsigned int i;

	for_each_set_bit(i, &queue->lasting, WPLAT_RUNQUEUE_THROTTLES) {
		if (holds_back(&queue->throttles[i], task)) {
			WRITE_ONCE(queue->throttles[i].until, wplat_now());
			__clear_bit(i, &queue->lasting);
		}
	}
}

/*
 * No tracepoint reports a throttle or its end. It is taken to begin when a task is first seen to be
 * held back, and to last until one of the cgroup's tasks runs there again.
 */
void wplat_runqueue_note_throttle(struct wplat_runqueue *queue, struct task_struct *task)
{
	struct cgroup *cgroup = wplat_compat_throttled_cgroup(task);
	struct wplat_throttle *throttle;
	unsigned int i;

	if (likely(!cgroup))
		return;
	for_each_set_bit(i, &queue->lasting, WPLAT_RUNQUEUE_THROTTLES)
		if (holds_back(&queue->throttles[i], task))
			return;
	i = queue->nr_throttles++ % WPLAT_RUNQUEUE_THROTTLES;
	throttle = &queue->throttles[i];
	WRITE_ONCE(throttle->since, wplat_now());
	WRITE_ONCE(throttle->until, U64_MAX);
	WRITE_ONCE(throttle->cgroup_id, cgroup_id(cgroup));
	WRITE_ONCE(throttle->level, cgroup->level);
	__set_bit(i, &queue->lasting);
}

/* @chosen has a bit for each throttle to count. */
static u64 throttled_between(const struct wplat_runqueue *queue, unsigned long chosen, u64 from,
			     u64 to)
{
	unsigned int i;
	u64 sum = 0;

	for_each_set_bit(i, &chosen, WPLAT_RUNQUEUE_THROTTLES) {
		u64 since = max(READ_ONCE(queue->throttles[i].since), from);
		u64 until = min(READ_ONCE(queue->throttles[i].until), to);

		sum += until > since ? until - since : 0;
	}
	return min(sum, to - from);
}

/* When all places are taken, the least share gives way to a greater one. */
static void add_share(struct wplat_shares *shares, const struct wplat_delay_share *more)
{
	struct wplat_delay_share *least = shares->at;

	if (!more->ns)
		return;
	for (struct wplat_delay_share *share = shares->at; share < shares->at + shares->count;
	     share++) {
		if (share->cgroup_id == more->cgroup_id && share->flags == more->flags &&
		    same_name(share->comm, more->comm)) {
			share->ns += more->ns;
			return;
		}
		if (share->ns < least->ns)
			least = share;
	}
	if (shares->count < WPLAT_MAX_SHARES)
		shares->at[shares->count++] = *more;
	else if (least->ns < more->ns)
		*least = *more;
}

void wplat_runqueue_share_out(const struct wplat_runqueue *queue, struct task_struct *task,
			      u64 from, u64 to, struct wplat_shares *shares)
{
	/* Pairs with wplat_runqueue_note_occupant(). */
	unsigned int latest = smp_load_acquire(&queue->latest);
	struct wplat_delay_share share = { .flags = WPLAT_SHARE_THROTTLED };
	unsigned long throttles = 0;

	if (to <= from)
		return;
	for (unsigned int i = 0; i < WPLAT_RUNQUEUE_THROTTLES; i++)
		if (READ_ONCE(queue->throttles[i].until) > from &&
		    holds_back(&queue->throttles[i], task))
			__set_bit(i, &throttles);
	share.ns = throttled_between(queue, throttles, from, to);
	add_share(shares, &share);

	/* The oldest entry is the next to be overwritten. */
	for (unsigned int back = 0; back < WPLAT_RUNQUEUE_OCCUPANTS - 1 && to > from; back++) {
		const struct wplat_occupant *occupant =
			&queue->occupants[(latest - back) % WPLAT_RUNQUEUE_OCCUPANTS];
		u64 since = READ_ONCE(occupant->since);

		if (!since)
			break;
		since = clamp(since, from, to);
		share = (struct wplat_delay_share){
			.ns = to - since - throttled_between(queue, throttles, since, to),
			.cgroup_id = READ_ONCE(occupant->cgroup_id),
		};
		if (share.cgroup_id)
			memcpy(share.comm, occupant->comm, WPLAT_COMM_LEN - 1);
		add_share(shares, &share);
		to = since;
	}
}
