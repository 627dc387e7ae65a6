// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/fellows.h"
#include "analysis/query/off_cpu.h"
#include "analysis/query/query.h"
#include "analysis/waits/graph_path.h"

const char *const path_state_names[NR_PATH_STATES] = { "running", "runnable", "blocked" };

/* The latest sign of life in a scope, other than a tick. */
struct last_seen {
	u64 time;
	u32 tid;
	bool exited;
	u64 tick_time; /* of the latest tick, if that is later */
	u32 ticker;
};

struct finish {
	const struct recording *rec;
	const struct stalls *stalls;
	struct last_seen *scopes;
};

struct walk {
	const struct wakeups *wakeups;
	const struct stalls *stalls;
	const struct fellows *fellows;
	const struct holders *holders;
	path_part_vec *parts;
	u32 scope;
	u64 began;
	u64 floor;     /* no part starts before it: ->began, or the start of a detour */
	u32 detour_of; /* the thread to return to there, or 0 */
	u64 time;      /* all after it has its parts */
	const struct wait
		*join; /* that led to the thread in hand, which is only a guess; or NULL */
};

static void see(struct finish *finish, const struct account *account, u64 time)
{
	const struct account_label *thread = &account->label;
	struct last_seen *last = &finish->scopes[thread->scope];

	if (!thread->tid || time <= last->time ||
	    time > scope_end(&finish->rec->scopes.at[thread->scope]))
		return;
	if (!stalls_ticked_before(finish->stalls, thread->scope, thread->tid, time + 1)) {
		last->time = time;
		last->tid = thread->tid;
	} else if (time > last->tick_time) {
		last->tick_time = time;
		last->ticker = thread->tid;
	}
}

static void see_sample(const struct sample *sample, void *context)
{
	struct finish *finish = context;

	see(finish, &finish->rec->accounts.at[sample->account], sample->time);
}

static void find_finish(struct finish *finish)
{
	const struct recording *rec = finish->rec;
	struct map exits = {};

	recording_for_each_sample(rec, see_sample, finish);
	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);

		if (!rec->accounts.at[wait->account].labelled)
			continue;
		if (!(wait->flags & WAIT_BEGAN_BEFORE))
			see(finish, &rec->accounts.at[wait->account], wait->left);
		if (!(wait->flags & WAIT_UNFINISHED))
			see(finish, &rec->accounts.at[wait->account], wait->resumed);
	}
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			map_set(&exits, event->tid, event->time);
	vec_for_each(account, &rec->accounts)
		if (account->labelled && account->total.cpu_ns)
			see(finish, account,
			    MAX(map_get(&exits, account->label.tid), account->label.opened));
	for (struct last_seen *last = finish->scopes; last < finish->scopes + rec->scopes.count;
	     last++)
		last->exited = map_get(&exits, last->tid);
	map_deinit(&exits);
}

/* Adds the part that leads from @start up to what the walk has covered. */
static void go_back(struct walk *walk, u64 start, struct path_part part)
{
	part.start = MAX(start, walk->floor);
	part.end = walk->time;
	if (part.start >= part.end)
		return;
	*vec_push(walk->parts) = part;
	walk->time = part.start;
}

/* An exec or a rename divides a time on a CPU among accounts. */
static void go_back_running(struct walk *walk, u32 tid, u64 start)
{
	while (walk->time > MAX(start, walk->floor)) {
		const struct account *account =
			wakeups_account(walk->wakeups, walk->scope, tid, walk->time);

		if (!account)
			return;
		go_back(walk, MAX(account->label.opened, start),
			(struct path_part){ .account = account, .state = PATH_RUNNING });
	}
}

static struct path_part blocked_in(const struct recording *rec, const struct wait *wait)
{
	return (struct path_part){ .account = &rec->accounts.at[wait->account],
				   .state = PATH_BLOCKED,
				   .cause = cause_of(rec, wait->reason, wait->waker),
				   .waker = wait->waker,
				   .stack = wait->stack,
				   .syscall = wait->syscall ? recording_string(rec, wait->syscall) :
							      NULL,
				   .object = wait->object };
}

/* A thread that had only ticked until a child or a fellow thread ended was polling for that. */
static u32 polled_for(const struct walk *walk, const struct wait *wait, u64 *time)
{
	u32 tid = wait_thread(walk->wakeups->rec, wait)->tid;

	if (wait->reason != WPLAT_REASON_TIMER ||
	    walk->stalls->is_tick[wait_number(walk->wakeups->rec, wait)] ||
	    !stalls_ticked_before(walk->stalls, walk->scope, tid, wait->resumed))
		return 0;
	tid = wakeups_just_ended(walk->wakeups, wait, time);
	return tid && wakeups_account(walk->wakeups, walk->scope, tid, *time) ? tid : 0;
}

static bool is_for_owned_lock(const struct walk *walk, const struct wait *wait)
{
	return wait_kind(walk->wakeups->rec, wait) >= OBJECT_MUTEX;
}

/* A holder that a timer sets going matters only while it is waited for, and not for its period. */
static void plan_detour(struct walk *walk, const struct wait *wait, u32 holder)
{
	const struct wait *sleep;

	if (!is_for_owned_lock(walk, wait) || wait->left <= walk->floor || wait->left > walk->time)
		return;
	sleep = wakeups_next_wait(walk->wakeups, walk->scope, holder, wait->left);
	if (!sleep || sleep->left >= wait->left || sleep->reason == WPLAT_REASON_RUNNABLE)
		sleep = wakeups_last_sleep(walk->wakeups, walk->scope, holder, wait->left);
	if (!sleep || sleep->reason != WPLAT_REASON_TIMER || is_for_owned_lock(walk, sleep))
		return;
	walk->floor = wait->left;
	walk->detour_of = wait_thread(walk->wakeups->rec, wait)->tid;
}

/* A wait for a lock that timed out, as most for the GIL do, was still one for the lock's holder. */
static u32 go_to_holder(struct walk *walk, const struct wait *wait)
{
	const struct recording *rec = walk->wakeups->rec;
	const struct wait *own;
	u32 holder;

	if (wait->reason != WPLAT_REASON_TIMER || !is_for_owned_lock(walk, wait))
		return 0;
	holder = holders_at(walk->holders, wait, walk->time - 1).tid;
	if (!holder || !wakeups_account(walk->wakeups, walk->scope, holder, walk->time))
		return 0;
	plan_detour(walk, wait, holder);
	own = wakeups_next_wait(walk->wakeups, walk->scope, holder, walk->time - 1);
	if (own && own->left) {
		go_back(walk, own->ready,
			(struct path_part){ &rec->accounts.at[own->account],
					    .state = PATH_RUNNABLE });
		go_back(walk, own->left, blocked_in(rec, own));
	}
	return holder;
}

/* Returns the thread to follow from there, or 0. Each call moves the walk back, or ends it. */
static u32 follow(struct walk *walk, u32 tid)
{
	const struct recording *rec = walk->wakeups->rec;
	const struct wait *wait = wakeups_wait(walk->wakeups, walk->scope, tid, walk->time);
	struct path_part part = { .state = PATH_RUNNABLE };
	u64 ready, left = 0;
	u32 waker, joiner;

	go_back_running(walk, tid, wait ? wait->resumed : 0);
	if (!wait)
		return 0;
	part.account = &rec->accounts.at[wait->account];
	go_back(walk, wait->resumed, (struct path_part){ .account = part.account });
	ready = wait->ready;
	waker = wakeups_waker(walk->wakeups, wait, &ready);
	joiner = walk->join ? wakeups_joiner(walk->wakeups, wait, walk->join, &left) : 0;
	/* Idle threads end one after another, and none of them wakes the next. */
	if (waker &&
	    !(joiner && wakeups_account(walk->wakeups, walk->scope, waker, ready)->label.pid ==
				part.account->label.pid)) {
		go_back(walk, ready, part);
		walk->join = wait->reason == WPLAT_REASON_UNKNOWN ? wait : NULL;
		plan_detour(walk, wait, waker);
		return waker;
	}
	go_back(walk, wait->ready, part);
	ready = wait->ready;
	waker = joiner			 ? 0 :
		go_to_holder(walk, wait) ?:
					   fellows_at_work(walk->fellows, wait, &ready);
	if (waker) {
		go_back(walk, ready, part);
		walk->join = NULL;
		return waker;
	}
	joiner = joiner ?: polled_for(walk, wait, &left);
	go_back(walk, joiner ? left : wait->left, blocked_in(rec, wait));
	if (joiner)
		walk->join = NULL;
	return joiner ?: tid;
}

/* Whether the last thread to do anything had then stopped, or only ticked during @stall. */
static bool ends_in(const struct walk *walk, const struct wait *stall, struct last_seen last)
{
	const struct wait *own = wakeups_next_wait(walk->wakeups, walk->scope, last.tid, last.time);

	if (!own)
		return !last.tid || last.exited;
	return own->flags & WAIT_UNFINISHED || stalls_owner(walk->stalls, own) == stall;
}

static void walk_back(struct walk *walk, const struct scope *scope, struct last_seen last)
{
	struct path_part nobody = { .state = PATH_BLOCKED, .cause = CAUSE_UNKNOWN };
	const struct wait *stall = walk->stalls->at_ends[walk->scope];
	u32 tid = last.tid ?: last.ticker;

	if (stall && ends_in(walk, stall, last))
		go_back(walk, MAX(last.time, stall->left), blocked_in(walk->wakeups->rec, stall));
	else if (last.tid && last.tick_time > last.time &&
		 !wakeups_next_wait(walk->wakeups, walk->scope, tid, last.time))
		go_back(walk, last.time, nobody);
	else
		go_back(walk, walk->time - MIN(scope->open_gap_ns, walk->time), nobody);
	while (tid && walk->time > walk->began) {
		tid = follow(walk, tid);
		if (!walk->detour_of || (tid && walk->time > walk->floor))
			continue;
		go_back(walk, walk->floor, nobody);
		tid = walk->detour_of;
		walk->detour_of = 0;
		walk->floor = walk->began;
	}
	go_back(walk, walk->began, nobody);
}

static void reverse(path_part_vec *parts)
{
	for (size_t i = 0, j = parts->count; i + 1 < j--; i++) {
		struct path_part later = parts->at[i];

		parts->at[i] = parts->at[j];
		parts->at[j] = later;
	}
}

/* Without wake-ups, there is no way from thread to thread of a driver such as cargo. */
static bool graph_serves_better(const struct build_graph *graph)
{
	const struct jobs *jobs = &graph->jobs;
	bool has_threads = false;

	if (jobs->all.count < 2 || jobs->is_unfinished || jobs_miss_much(jobs))
		return false;
	vec_for_each(driver, &jobs->drivers)
		has_threads |= jobs->processes.at[driver->process].nr_threads > 1;
	vec_for_each(dependency, &graph->dependencies.all)
		has_threads |= dependency->writer;
	return !metric_is_recorded(METRIC_OFF_CPU, jobs->rec) ||
	       (has_threads && !recording_sees_wakeups(jobs->rec));
}

struct filtering {
	struct selection *selection;
	struct path_part part;
	path_part_vec kept;
};

static void keep_part(const struct weighted_sample *sample, void *context)
{
	struct filtering *filtering = context;

	if (!matcher_takes(&filtering->selection->matcher, sample))
		return;
	filtering->part.start = sample->time - sample->weight.wall_ns;
	filtering->part.end = sample->time;
	*vec_push(&filtering->kept) = filtering->part;
}

static void filter_parts(struct selection *selection, u32 place, path_part_vec *parts)
{
	static const enum source sources[NR_PATH_STATES] = { SOURCE_ON_CPU, SOURCE_RUNNABLE,
							     SOURCE_BLOCKED };
	struct filtering filtering = { .selection = selection };

	vec_for_each(part, parts) {
		struct weighted_sample sample =
			selection_sample(selection, part->account, sources[part->state]);

		sample.labels.place = place;
		sample.stack = part->stack;
		filtering.part = *part;
		off_cpu_cut(selection, sample, part->start, part->end, keep_part, &filtering);
	}
	vec_deinit(parts);
	*parts = filtering.kept;
}

/* What a walk along wake-ups needs, made on first use. */
struct wakeup_index {
	struct fellows fellows;
	struct last_seen *last; /* by scope */
};

static void follow_wakeups(struct selection *selection, struct wakeup_index *index, u32 scope,
			   path_part_vec *parts)
{
	const struct stalls *stalls = selection_stalls(selection);
	const struct recording *rec = selection->rec;

	if (!index->last) {
		index->last = xcalloc_array(rec->scopes.count, sizeof(*index->last));
		find_finish(&(struct finish){ rec, stalls, index->last });
		fellows_init(&index->fellows, stalls->wakeups);
	}
	walk_back(&(struct walk){ stalls->wakeups, stalls, &index->fellows,
				  selection_holders(selection), parts, scope,
				  rec->scopes.at[scope].began, rec->scopes.at[scope].began,
				  .time = scope_end(&rec->scopes.at[scope]) },
		  &rec->scopes.at[scope], index->last[scope]);
}

static void find_path(struct selection *selection, struct wakeup_index *index, u32 scope,
		      path_part_vec *parts)
{
	bool has_graph = selection->scopes.count <= MAX_GRAPHS;
	struct build_graph graph = {};

	if (has_graph)
		build_graph_init(&graph, &selection->names, scope);
	if (has_graph && graph_serves_better(&graph))
		graph_path_find(&graph, parts);
	else
		follow_wakeups(selection, index, scope, parts);
	reverse(parts);
	if (has_graph)
		graph_path_explain(&graph, parts);
	build_graph_deinit(&graph);
}

void paths_init(struct paths *paths, struct selection *selection)
{
	struct wakeup_index index = {};

	*paths = (struct paths){ .selection = selection };
	query_settle(selection);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		path_part_vec *parts = vec_slot(&paths->scopes, place);

		find_path(selection, &index, selection->scopes.at[place], parts);
		if (filter_narrows(selection->filter))
			filter_parts(selection, place, parts);
	}
	paths->by_wakeups = index.last;
	fellows_deinit(&index.fellows);
	free(index.last);
}

void paths_init_if_known(struct paths *paths, struct selection *selection)
{
	bool has_waits = metric_is_recorded(METRIC_OFF_CPU, selection->rec);

	*paths = (struct paths){ .selection = selection };
	if (has_waits ||
	    (selection->rec->weights != WEIGHTS_CPU && selection->scopes.count <= MAX_GRAPHS))
		paths_init(paths, selection);
	if (paths->by_wakeups && !has_waits)
		paths_deinit(paths);
}

void paths_deinit(struct paths *paths)
{
	vec_for_each(parts, &paths->scopes)
		vec_deinit(parts);
	vec_deinit(&paths->scopes);
}

u32 path_part_comm(struct names *names, const struct path_part *part)
{
	return part->account ? names_string(names, part->account->label.comm) : NAME_IDLE;
}

u32 path_part_step(struct names *names, const struct path_part *part)
{
	return part->account ? names_step(names, part->account)->name : NAME_IDLE;
}
