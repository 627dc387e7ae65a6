// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/path.h"
#include "analysis/wakeups.h"

const char *const path_state_names[NR_PATH_STATES] = { "running", "runnable", "blocked" };

/* The latest sign of life in a scope. */
struct last_seen {
	u64 time;
	u32 tid;
};

struct finish {
	const struct recording *rec;
	struct last_seen *scopes;
};

struct walk {
	const struct wakeups *wakeups;
	path_part_vec *parts;
	u32 scope;
	u64 began;
	u64 time; /* all after it has its parts */
};

static void see(struct finish *finish, const struct account *account, u64 time)
{
	struct last_seen *last = &finish->scopes[account->label.scope];

	if (account->label.tid && time > last->time &&
	    time <= scope_end(&finish->rec->scopes.at[account->label.scope]))
		*last = (struct last_seen){ time, account->label.tid };
}

static void see_sample(const struct sample *sample, void *context)
{
	struct finish *finish = context;

	see(finish, &finish->rec->accounts.at[sample->account], sample->time);
}

static void find_finish(struct finish *finish, const struct wakeups *wakeups)
{
	const struct recording *rec = finish->rec;
	struct map exits = {};

	recording_for_each_sample(rec, see_sample, finish);
	vec_for_each(wait, &wakeups->waits)
		see(finish, &rec->accounts.at[((const struct wait *)wait->what)->account],
		    wait->time);
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			map_set(&exits, event->tid, event->time);
	vec_for_each(account, &rec->accounts)
		if (account->labelled)
			see(finish, account,
			    MAX(map_get(&exits, account->label.tid), account->label.opened));
	map_deinit(&exits);
}

/* Adds the part that leads from @start up to what the walk has covered. */
static void go_back(struct walk *walk, u64 start, struct path_part part)
{
	part.start = MAX(start, walk->began);
	part.end = walk->time;
	if (part.start >= part.end)
		return;
	*vec_push(walk->parts) = part;
	walk->time = part.start;
}

/* An exec or a rename divides a time on a CPU among accounts. */
static void go_back_running(struct walk *walk, u32 tid, u64 start)
{
	while (walk->time > MAX(start, walk->began)) {
		const struct account *account =
			wakeups_account(walk->wakeups, walk->scope, tid, walk->time);

		if (!account)
			return;
		go_back(walk, MAX(account->label.opened, start),
			(struct path_part){ .account = account, .state = PATH_RUNNING });
	}
}

/* Returns the thread to follow from there, or 0. Each call moves the walk back, or ends it. */
static u32 follow(struct walk *walk, u32 tid)
{
	const struct recording *rec = walk->wakeups->rec;
	const struct wait *wait = wakeups_wait(walk->wakeups, walk->scope, tid, walk->time);
	struct path_part part = { .state = PATH_RUNNABLE };
	u64 ready;
	u32 waker;

	go_back_running(walk, tid, wait ? wait->resumed : 0);
	if (!wait)
		return 0;
	part.account = &rec->accounts.at[wait->account];
	go_back(walk, wait->resumed, (struct path_part){ .account = part.account });
	ready = wait->ready;
	waker = wakeups_waker(walk->wakeups, wait, &ready);
	go_back(walk, ready, part);
	if (waker)
		return waker;
	part.state = PATH_BLOCKED;
	part.cause = cause_of(rec, wait->reason, wait->waker);
	part.waker = wait->waker;
	go_back(walk, wait->left, part);
	return tid;
}

static void walk_back(struct walk *walk, const struct scope *scope, u32 tid)
{
	struct path_part nobody = { .state = PATH_BLOCKED, .cause = CAUSE_UNKNOWN };
	struct path_part *parts;

	go_back(walk, walk->time - MIN(scope->open_gap_ns, walk->time), nobody);
	while (tid && walk->time > walk->began)
		tid = follow(walk, tid);
	go_back(walk, walk->began, nobody);
	parts = walk->parts->at;
	for (size_t i = 0, j = walk->parts->count; i + 1 < j--; i++) {
		struct path_part later = parts[i];

		parts[i] = parts[j];
		parts[j] = later;
	}
}

void paths_init(struct paths *paths, struct selection *selection)
{
	const struct recording *rec = selection->rec;
	auto_free struct last_seen *last = xcalloc_array(rec->scopes.count, sizeof(*last));
	struct wakeups wakeups;

	*paths = (struct paths){ .selection = selection };
	wakeups_init(&wakeups, rec, &names_steps(&selection->names)->programs);
	find_finish(&(struct finish){ rec, last }, &wakeups);
	vec_for_each(index, &selection->scopes) {
		const struct scope *scope = &rec->scopes.at[*index];
		path_part_vec *parts = vec_push(&paths->scopes);

		*parts = (path_part_vec){};
		walk_back(&(struct walk){ &wakeups, parts, *index, scope->began, scope_end(scope) },
			  scope, last[*index].tid);
	}
	wakeups_deinit(&wakeups);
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
