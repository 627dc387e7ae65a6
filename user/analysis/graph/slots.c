// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/slots.h"
#include "analysis/model/wakeups.h"

/* A slot that stands free for less than this may only show that the driver was slow. */
#define LEAST_FREE (20 * NS_PER_MS)

struct pool_state {
	u32 tokens;
	u64 changed;	/* when it last became full, or stopped being so */
	u64 free_until; /* the end of the latest long time with a token free */
	u32 freed_by;
};

struct driver_state {
	struct slot_history history;
	u32 live;
	u64 last_event;
	u64 patience; /* how long it can take to fill a slot */
};

struct sweep {
	const struct jobs *jobs;
	struct pool_state *pools;
	struct driver_state *drivers;
	struct wakeups wakeups; /* on first use */
};

static void find_patience(struct sweep *sweep)
{
	const struct jobs *jobs = sweep->jobs;

	vec_for_each(account, &jobs->rec->accounts) {
		u32 driver = jobs->processes.at[jobs_process_of(jobs, account)].driver;
		u64 *patience = &sweep->drivers[driver].patience;

		if (account->waits)
			*patience = MAX(*patience, 2 * account->waits->longest_delay_ns);
	}
	for (u32 index = 1; index < jobs->drivers.count; index++) {
		const struct driver *driver = &jobs->drivers.at[index];
		u64 nr_jobs = 0;

		for (u32 job = driver->first_job; job; job = jobs->all.at[job].next)
			nr_jobs++;
		sweep->drivers[index].patience +=
			LEAST_FREE +
			4 * jobs->processes.at[driver->process].cpu_ns / MAX(nr_jobs, 1);
	}
}

static bool is_full(const struct sweep *sweep, u32 pool)
{
	return sweep->pools[pool].tokens + 1 >= sweep->jobs->pools.at[pool].slots;
}

static void change_tokens(struct sweep *sweep, u32 index, int change, const struct job_event *event)
{
	struct pool_state *pool = &sweep->pools[index];
	bool was_full = is_full(sweep, index);

	pool->tokens += change;
	if (was_full == is_full(sweep, index))
		return;
	if (was_full)
		pool->freed_by = event->job;
	else if (event->time - pool->changed >= LEAST_FREE)
		pool->free_until = event->time;
	pool->changed = event->time;
}

/* Nothing happened among the driver's jobs meanwhile, so none of those still to come was ready. */
static bool left_a_slot_free(const struct sweep *sweep, const struct driver_state *driver,
			     u32 index, u64 time)
{
	const struct pool_state *pool = &sweep->pools[index];

	if (!is_full(sweep, index) &&
	    time >= MAX(pool->changed, driver->last_event) + driver->patience)
		return true;
	return pool->free_until >= driver->last_event + driver->patience;
}

/* With every wait recorded: whether it woke after @freed, and slept again until after @ended. */
static bool slept_between(struct sweep *sweep, const struct driver *driver, u64 freed, u64 ended,
			  u64 start)
{
	const struct jobs *jobs = sweep->jobs;
	const struct process *process = &jobs->processes.at[driver->process];
	u32 tid = jobs->steps->programs.all.at[process->program].pid;
	const struct wait *sleep, *before;

	if (process->nr_threads > 1 || !recording_has_every_wait(jobs->rec))
		return false;
	if (!sweep->wakeups.rec)
		wakeups_init(&sweep->wakeups, jobs->rec, &jobs->steps->programs);
	sleep = wakeups_wait(&sweep->wakeups, jobs->scope, tid, start + 1);
	while (sleep && sleep->resumed >= ended && sleep->reason == WPLAT_REASON_RUNNABLE)
		sleep = wakeups_wait(&sweep->wakeups, jobs->scope, tid, sleep->resumed);
	if (!sleep || sleep->resumed < ended || sleep->reason == WPLAT_REASON_DISK)
		return false;
	before = wakeups_wait(&sweep->wakeups, jobs->scope, tid, sleep->resumed);
	return before && before->resumed >= freed && before->reason != WPLAT_REASON_RUNNABLE;
}

static void take_end(struct sweep *sweep, const struct job_event *event)
{
	u32 pool = job_driver(sweep->jobs, event->job)->pool;
	struct driver_state *driver = &sweep->drivers[sweep->jobs->all.at[event->job].driver];

	if (left_a_slot_free(sweep, driver, pool, event->time))
		driver->history.held_until = event->job;
	if (is_full(sweep, pool))
		driver->history.freed_by = event->job;
	driver->history.last_ended = event->job;
	driver->history.is_first = true;
	if (--driver->live)
		change_tokens(sweep, pool, -1, event);
}

static struct slot_history take_start(struct sweep *sweep, const struct job_event *event)
{
	const struct jobs *jobs = sweep->jobs;
	const struct driver *driver = job_driver(jobs, event->job);
	struct driver_state *state = &sweep->drivers[jobs->all.at[event->job].driver];
	struct slot_history history = state->history;

	history.is_alone = !state->live;
	if (history.is_first && history.freed_by && history.freed_by != history.last_ended &&
	    history.held_until != history.last_ended &&
	    slept_between(sweep, driver, job_process(jobs, history.freed_by)->end,
			  job_process(jobs, history.last_ended)->end, event->time))
		history.held_until = history.last_ended;
	if (state->live)
		history.freed_by = sweep->pools[driver->pool].freed_by;
	state->history.is_first = false;
	if (state->live++)
		change_tokens(sweep, driver->pool, 1, event);
	return history;
}

struct slot_history *slot_histories_create(const struct jobs *jobs)
{
	struct slot_history *histories = xcalloc_array(jobs->all.count, sizeof(*histories));
	auto_free struct pool_state *pools = xcalloc_array(jobs->pools.count, sizeof(*pools));
	auto_free struct driver_state *drivers =
		xcalloc_array(jobs->drivers.count, sizeof(*drivers));
	struct sweep sweep = { jobs, pools, .drivers = drivers };
	job_event_vec events = {};

	find_patience(&sweep);
	jobs_list_events(jobs, &events);
	vec_for_each(event, &events) {
		if (event->is_end)
			take_end(&sweep, event);
		else
			histories[event->job] = take_start(&sweep, event);
		drivers[jobs->all.at[event->job].driver].last_event = event->time;
	}
	vec_deinit(&events);
	wakeups_deinit(&sweep.wakeups);
	return histories;
}
