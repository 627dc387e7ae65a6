// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slow stage hardly ever waits for work or for room, while other pools often wait for it. So
 * does a thread that hands out a job whenever its timer fires, and that is no bottleneck. A stage
 * that mostly sleeps therefore needs a sign that work is pushed at it, or passes through it.
 */
#include <math.h>

#include "analysis/service/holdups.h"
#include "analysis/service/obstacles.h"
#include "analysis/service/pools.h"
#include "analysis/service/stages.h"

/* Parts of a pool's time. */
#define LEAST_BUSY 0.8
#define LEAST_WAITING 0.25
#define LEAST_HANDOVERS 5
#define LEAST_LIKENESS 0.8
/* Of the elapsed time. */
#define LEAST_GAIN 0.1
/* Where the others do less than this beside it, they say little of how many threads it needs. */
#define LEAST_PACE 0.1

struct pool_time {
	u64 all_ns;
	u64 working_ns; /* running, ready, or on the disk */
	u64 delay_ns;
	u64 idle_ns; /* waiting for work, for room or for a lock */
};

/* One pool's waits on a queue, that another ended. */
struct handover {
	u32 waiter;
	u32 waker;
	u64 ns;
	u64 count;
	u32 object; /* of the latest */
	bool is_for_room;
};

struct pipeline {
	struct selection *selection;
	const struct call_sites *sites;
	struct thread_pools pools;
	struct pool_time *times;
	VEC(struct handover) handovers;
	struct map by_pools; /* from 1 */
	struct map sleepers; /* by object: a pool that slept on it in each half */
};

static u32 pool_of(const struct pipeline *pipeline, const struct wait *wait)
{
	return pipeline->pools.of_account[wait->account];
}

static bool is_between_threads(const struct recording *rec, const struct wait *wait)
{
	return wait_is_on_queue(rec, wait) || wait_kind(rec, wait) == OBJECT_SOCKET ||
	       wait_is_for_clients(rec, wait);
}

static void note_sleeper(struct pipeline *pipeline, const struct wait *wait)
{
	u64 both = map_get(&pipeline->sleepers, wait->object), pool = pool_of(pipeline, wait);

	if (!(both >> 32) && both != pool && pool)
		map_set(&pipeline->sleepers, wait->object, both << 32 | pool);
}

/* Where wake-ups are not seen, it is the other pool that has slept on the same queue. 0 if none. */
static u32 waker_of(const struct pipeline *pipeline, const struct wait *wait)
{
	struct selection *selection = pipeline->selection;
	const struct recording *rec = selection->rec;
	u64 both = map_get(&pipeline->sleepers, wait->object);
	const struct account *account;
	u32 tid;

	if (wait->flags & WAIT_UNFINISHED || !wait->object || !is_between_threads(rec, wait))
		return 0;
	if (wait->reason == WPLAT_REASON_UNKNOWN)
		return (u32)both == pool_of(pipeline, wait) ? both >> 32 : (u32)both;
	tid = holders_at(selection_holders(selection), wait, sleep_end(rec, wait) - 1).tid;
	account = wakeups_account(selection_wakeups(selection), wait_thread(rec, wait)->scope, tid,
				  wait->ready);
	return tid && account ? pipeline->pools.of_account[account - rec->accounts.at] : 0;
}

static struct handover *find_handover(const struct pipeline *pipeline, u64 waiter, u32 waker)
{
	u64 number = map_get(&pipeline->by_pools, waiter << 32 | waker);

	return number ? &pipeline->handovers.at[number - 1] : NULL;
}

static void add_handover(struct pipeline *pipeline, const struct wait *wait, u32 waker)
{
	u64 waiter = pool_of(pipeline, wait);
	struct handover *handover = find_handover(pipeline, waiter, waker);

	if (!handover) {
		handover = vec_push(&pipeline->handovers);
		*handover = (struct handover){ waiter, .waker = waker };
		map_set(&pipeline->by_pools, waiter << 32 | waker, pipeline->handovers.count);
	}
	handover->ns += sleep_length(pipeline->selection->rec, wait);
	handover->count++;
	handover->object = wait->object;
	handover->is_for_room |= !!(wait->flags & WAIT_TO_WRITE);
}

/* What is left is a part of the thread's work: a timer, or a call to another machine. */
static bool is_idle(const struct recording *rec, const struct wait *wait)
{
	return wait_is_on_queue(rec, wait) || wait_is_for_clients(rec, wait) ||
	       wait_is_for_lock(rec, wait) || wait_kind(rec, wait) == OBJECT_CHILD ||
	       !wait->syscall;
}

static void add_wait(struct pipeline *pipeline, const struct wait *wait)
{
	const struct recording *rec = pipeline->selection->rec;
	struct pool_time *time = &pipeline->times[pool_of(pipeline, wait)];
	u64 ns = sleep_length(rec, wait), delay = wait->ready ? wait->resumed - wait->ready : 0;
	u32 waker = ns ? waker_of(pipeline, wait) : 0;

	time->all_ns += ns + delay;
	time->working_ns += delay;
	time->delay_ns += delay;
	if (obstacle_of(pipeline->sites, wait).kind == BOTTLENECK_SLOW_DISK)
		time->working_ns += ns;
	else if (waker || is_idle(rec, wait))
		time->idle_ns += ns;
	if (waker && waker != pool_of(pipeline, wait))
		add_handover(pipeline, wait, waker);
}

static void add_up(struct pipeline *pipeline)
{
	const struct recording *rec = pipeline->selection->rec;

	for (size_t index = 0; index < rec->accounts.count; index++) {
		struct pool_time *time = &pipeline->times[pipeline->pools.of_account[index]];

		time->all_ns += rec->accounts.at[index].total.cpu_ns;
		time->working_ns += rec->accounts.at[index].total.cpu_ns;
	}
	vec_for_each(wait, &rec->waits)
		if (wait->reason == WPLAT_REASON_UNKNOWN && wait_is_on_queue(rec, wait))
			note_sleeper(pipeline, wait);
	for (size_t number = 0; number < waits_count(rec); number++)
		if (pool_of(pipeline, wait_at(rec, number)))
			add_wait(pipeline, wait_at(rec, number));
}

static double busy_part(const struct pipeline *pipeline, u32 pool)
{
	const struct pool_time *time = &pipeline->times[pool];

	return ratio(time->all_ns - time->idle_ns, time->all_ns);
}

/* What it would be busy for if it always got a CPU: a crowded host must not hide the slow stage. */
static double demand_part(const struct pipeline *pipeline, u32 pool)
{
	const struct pool_time *time = &pipeline->times[pool];

	return busy_part(pipeline, pool) - ratio(time->delay_ns, time->all_ns);
}

static bool is_steady(const struct pipeline *pipeline, const struct handover *handover)
{
	return handover->count >= LEAST_HANDOVERS &&
	       ratio(handover->ns, pipeline->times[handover->waiter].all_ns) >= LEAST_WAITING;
}

/* By waker, and the longest first. */
static int compare_handovers(const void *left, const void *right)
{
	const struct handover *a = left, *b = right;

	return COMPARE(a->waker, b->waker)   ?:
		       COMPARE(b->ns, a->ns) ?:
					       COMPARE(a->waiter, b->waiter);
}

/* Each item that passes through a stage lets one pool on before it, and one after it. */
static bool are_two_sides(const struct handover *a, const struct handover *b)
{
	return a->object != b->object &&
	       ratio(MIN(a->count, b->count), MAX(a->count, b->count)) >= LEAST_LIKENESS;
}

/* @first is the first of a pool's handovers. Returns whether work is pushed at it. */
static bool add_waiters(const struct pipeline *pipeline, const struct handover *first,
			struct bottleneck *bottleneck)
{
	const struct handover *end = pipeline->handovers.at + pipeline->handovers.count;
	struct stage *stage = &bottleneck->stage;
	bool is_pushed = false;

	for (const struct handover *each = first; each < end && each->waker == first->waker;
	     each++) {
		stage->others_demand =
			MAX(stage->others_demand, demand_part(pipeline, each->waiter));
		if (!is_steady(pipeline, each))
			continue;
		is_pushed |= each->is_for_room ||
			     (is_steady(pipeline, first) && are_two_sides(first, each)) ||
			     map_get(&pipeline->by_pools, (u64)each->waker << 32 | each->waiter);
		bottleneck->waited_ns += each->ns;
		bottleneck->count += each->count;
		if (stage->nr_waiters < MAX_WAITING_STAGES)
			stage->waiters[stage->nr_waiters++] =
				pipeline->pools.all.at[each->waiter].name;
	}
	return is_pushed;
}

/* A caller that waits for each reply has one request out, which more threads cannot share. */
static bool awaits_replies(const struct pipeline *pipeline, const struct handover *handover)
{
	return !handover->is_for_room &&
	       pipeline->selection->rec->wait_objects.at[handover->object].kind == OBJECT_SOCKET;
}

/* It has no time unless the pool that ended @first is a slow stage. */
static struct bottleneck judge(const struct pipeline *pipeline, const struct handover *first)
{
	const struct thread_pool *pool = &pipeline->pools.all.at[first->waker];
	const struct pool_time *time = &pipeline->times[first->waker];
	u64 elapsed_ns = pipeline->selection->stretches[pool->place].elapsed_ns;
	struct bottleneck bottleneck = {
		BOTTLENECK_STAGE,
		pool->place,
		.steps = { pool->step },
		.nr_steps = 1,
		.culprit = pool->name,
		.stage = { pool->threads, .busy = busy_part(pipeline, first->waker) },
	};
	struct stage *stage = &bottleneck.stage;
	bool is_pushed = add_waiters(pipeline, first, &bottleneck);
	double pace, gain_ns;

	if (!stage->nr_waiters || stage->busy < LEAST_BUSY ||
	    (!is_pushed && ratio(time->working_ns, time->all_ns) < LEAST_BUSY))
		return bottleneck;
	pace = stage->others_demand / MAX(demand_part(pipeline, first->waker), LEAST_PACE);
	gain_ns = (1 - pace) * MIN(ratio(time->all_ns, pool->threads), (double)elapsed_ns);
	/* With just enough to keep up, it would be busy all the time and still be waited for. */
	if (pace >= LEAST_PACE && !awaits_replies(pipeline, first))
		stage->threads_needed = (u32)ceil(pool->threads / pace / LEAST_BUSY);
	if (gain_ns >= LEAST_GAIN * (double)elapsed_ns)
		bottleneck.wall_ns = (u64)gain_ns;
	return bottleneck;
}

struct pool_work {
	const struct pipeline *pipeline;
	u32 pool;
	holdup_vec parts;
};

static void add_part(struct pool_work *work, u64 ns, u32 stack, const struct wait *wait)
{
	struct holdup *part = vec_push(&work->parts);

	*part = (struct holdup){ .end = ns };
	holdup_describe(part, work->pipeline->sites, wait ? ACTIVITY_BLOCKED : ACTIVITY_RUNNING,
			stack, wait);
}

static void add_sample(const struct sample *sample, void *context)
{
	struct pool_work *work = context;

	if (work->pipeline->pools.of_account[sample->account] == work->pool)
		add_part(work, sample->weight.cpu_ns, sample->stack, NULL);
}

static struct occupation occupation_of(const struct pipeline *pipeline, u32 pool)
{
	const struct recording *rec = pipeline->selection->rec;
	struct pool_work work = { pipeline, .pool = pool };
	struct occupation occupation;

	recording_for_each_sample(rec, add_sample, &work);
	vec_for_each(wait, &rec->waits)
		if (pool_of(pipeline, wait) == pool && !is_idle(rec, wait))
			add_part(&work, sleep_length(rec, wait), wait->stack, wait);
	occupation = holdups_occupation((struct holdup_span){ work.parts.at, work.parts.count });
	vec_deinit(&work.parts);
	return occupation;
}

void stages_find(struct selection *selection, const struct call_sites *sites,
		 const enum target *targets, bottleneck_vec *bottlenecks)
{
	auto_free const struct handover **best =
		xcalloc_array(selection->scopes.count, sizeof(void *));
	struct pipeline pipeline = { selection, .sites = sites };

	thread_pools_init(&pipeline.pools, selection, sites);
	pipeline.times = xcalloc_array(pipeline.pools.all.count, sizeof(*pipeline.times));
	add_up(&pipeline);
	vec_sort(&pipeline.handovers, compare_handovers);
	vec_for_each(first, &pipeline.handovers) {
		u32 place = pipeline.pools.all.at[first->waker].place;

		if ((first == pipeline.handovers.at || first->waker != first[-1].waker) &&
		    judge(&pipeline, first).wall_ns >
			    (best[place] ? judge(&pipeline, best[place]).wall_ns : 0))
			best[place] = first;
	}
	for (u32 place = 0; place < selection->scopes.count; place++) {
		struct bottleneck *bottleneck;

		if (!best[place] || targets[place] == TARGET_BUILD)
			continue;
		bottleneck = vec_push(bottlenecks);
		*bottleneck = judge(&pipeline, best[place]);
		bottleneck->occupation = occupation_of(&pipeline, best[place]->waker);
	}
	thread_pools_deinit(&pipeline.pools);
	free(pipeline.times);
	vec_deinit(&pipeline.handovers);
	map_deinit(&pipeline.by_pools);
	map_deinit(&pipeline.sleepers);
}
