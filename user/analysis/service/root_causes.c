// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/culprits.h"
#include "analysis/service/obstacles.h"
#include "analysis/service/root_causes.h"

/* Through so many locks that are known only from stacks. */
#define MAX_DEPTH 2

struct gatherer {
	struct selection *selection;
	const struct call_sites *sites;
	const struct deadlocks *deadlocks;
	holdup_vec *holdups;
	struct culprits culprits;
	struct interner insiders; /* a scope's number, and then CGROUP/COMMAND */
	struct map is_outsider;	  /* by scope and string: 1 for no, 2 for yes */
	struct holdup delayed;	  /* the one that a delay is being divided for */
};

/* A wait for a lock, while it is divided among what the holders did. */
struct lock_wait {
	struct gatherer *gatherer;
	struct holdup holdup;
	struct obstacle obstacle;
	u32 comm; /* a string: the waiter's */
	int depth;
};

static void add(struct gatherer *gatherer, struct holdup *holdup, u64 start, u64 end)
{
	if (start >= end)
		return;
	holdup->start = start;
	holdup->end = end;
	*vec_push(gatherer->holdups) = *holdup;
	holdup->begins_wait = false;
}

/* If it was a lock's so far, it stays known as having waited for that. */
static void blame(struct holdup *holdup, enum bottleneck_kind kind, u32 object,
		  enum wait_object_kind object_kind)
{
	if (holdup->kind) {
		holdup->labels[HOLDUP_LOCK] = holdup->labels[HOLDUP_OBJECT];
		holdup->begins_wait = false;
	}
	holdup->kind = kind;
	holdup->group = kind == BOTTLENECK_LOCK ? object : 0;
	holdup->labels[HOLDUP_OBJECT] = object;
	holdup->labels[HOLDUP_OBJECT_KIND] = object_kind;
}

static bool add_insider(struct gatherer *gatherer, u32 scope, const char *task)
{
	auto_free char *key = xformat("%u %s", scope, task + strspn(task, "/"));
	bool is_new;

	interner_add(&gatherer->insiders, key, strlen(key), &is_new);
	return is_new;
}

static void list_insiders(struct gatherer *gatherer)
{
	const struct recording *rec = gatherer->selection->rec;

	vec_for_each(account, &rec->accounts) {
		auto_free char *task =
			xformat("%s/%s", recording_string(rec, account->label.cgroup),
				recording_string(rec, account->label.comm));

		add_insider(gatherer, account->label.scope, task);
	}
}

/* It is no advice to move the recorder. */
static bool is_outsider(struct gatherer *gatherer, u32 scope, u32 behind)
{
	const char *task = recording_string(gatherer->selection->rec, behind);
	const char *command = strrchr(task, '/');
	u64 key = (u64)scope << 32 | behind;

	if (!map_get(&gatherer->is_outsider, key))
		map_set(&gatherer->is_outsider, key,
			1 + (command && strcmp(command, "/wplat") != 0 &&
			     add_insider(gatherer, scope, task)));
	return map_get(&gatherer->is_outsider, key) == 2;
}

static void add_share(const struct weighted_sample *share, void *context)
{
	struct gatherer *gatherer = context;
	struct names *names = &gatherer->selection->names;
	const struct account_label *thread = &share->labels.account->label;
	struct holdup holdup = gatherer->delayed;
	u32 behind = share->labels.behind;

	if (!strcmp(recording_string(names->rec, behind), "[cpu.max]")) {
		blame(&holdup, BOTTLENECK_CPU_MAX, name_or_unknown(names, thread->cgroup),
		      OBJECT_OTHER);
	} else if (is_outsider(gatherer, thread->scope, behind)) {
		blame(&holdup, BOTTLENECK_NEIGHBOUR, NAME_UNKNOWN, OBJECT_OTHER);
		holdup.labels[HOLDUP_CULPRIT] = names_string(names, behind);
	}
	add(gatherer, &holdup, share->time - share->weight.wall_ns, share->time);
	gatherer->delayed.begins_wait = false;
}

static void add_delay(struct gatherer *gatherer, struct holdup holdup, const struct wait *wait,
		      u64 start, u64 end)
{
	struct weighted_sample sample = {
		.labels = { &gatherer->selection->rec->accounts.at[wait->account],
			    .cause = CAUSE_RUNNABLE },
		.weight.wall_ns = end - start,
		.time = end,
		.wait = wait,
	};

	gatherer->delayed = holdup;
	if (start < end)
		culprits_divide(&sample, &gatherer->culprits);
}

static bool blame_deadlock(struct gatherer *gatherer, struct holdup *holdup,
			   const struct wait *wait)
{
	u32 number =
		map_get(&gatherer->deadlocks->of_wait, wait_number(gatherer->selection->rec, wait));

	if (number) {
		blame(holdup, BOTTLENECK_DEADLOCK, NAME_UNKNOWN, OBJECT_OTHER);
		holdup->group = number - 1;
	}
	return number;
}

/* Idle workers may queue on a mutex for their turn to wait for work. */
static bool is_turn_to_idle(const struct lock_wait *lock, const struct activity *activity)
{
	const struct recording *rec = lock->gatherer->selection->rec;
	const char *own = recording_string(rec, lock->comm);
	const char *other = recording_string(rec, activity->comm);
	size_t stem = strcspn(own, "0123456789");

	return !lock->obstacle.is_from_stack && stem == strcspn(other, "0123456789") &&
	       !strncmp(own, other, stem) && !(activity->wait->flags & WAIT_TO_WRITE) &&
	       (wait_is_for_clients(rec, activity->wait) || wait_is_on_queue(rec, activity->wait));
}

static void divide_lock_wait(struct lock_wait *lock, const struct wait *wait, u64 start, u64 end);

static void add_blocked_holder(struct lock_wait *lock, struct holdup holdup,
			       const struct activity *activity)
{
	struct gatherer *gatherer = lock->gatherer;
	struct obstacle next = obstacle_of(gatherer->sites, activity->wait);
	u64 start = activity->hold.start, end = activity->hold.end;

	if (next.is_from_stack && lock->depth < MAX_DEPTH) {
		divide_lock_wait(
			&(struct lock_wait){ gatherer, holdup, next, lock->comm, lock->depth + 1 },
			activity->wait, start, end);
		return;
	}
	if (!next.kind && is_turn_to_idle(lock, activity))
		return;
	if (!blame_deadlock(gatherer, &holdup, activity->wait) && next.kind &&
	    next.kind != BOTTLENECK_LOCK) {
		blame(&holdup, next.kind, next.object, next.object_kind);
		holdup.labels[HOLDUP_SYSCALL] = holdup.labels[HOLDUP_BLOCKED_IN];
	}
	add(gatherer, &holdup, start, end);
}

static void add_activity(const struct activity *activity, void *context)
{
	struct lock_wait *lock = context;
	struct gatherer *gatherer = lock->gatherer;
	struct selection *selection = gatherer->selection;
	struct holdup holdup = lock->holdup;
	const struct wait *delay = NULL;

	lock->holdup.begins_wait = false;
	holdup.labels[HOLDUP_CULPRIT] = name_or_unknown(&selection->names, activity->hold.comm);
	holdup_describe(&holdup, gatherer->sites, activity->state, activity->stack, activity->wait);
	if (activity->through) {
		holdup_describe(&holdup, gatherer->sites, ACTIVITY_BLOCKED, 0, NULL);
		holdup.labels[HOLDUP_BLOCKED_ON] = name_or_unknown(
			&selection->names, selection->rec->wait_objects.at[activity->through].name);
	}
	if (activity->state == ACTIVITY_RUNNABLE)
		delay = wakeups_next_wait(selection_wakeups(selection),
					  selection->scopes.at[holdup.place], activity->tid,
					  activity->hold.start);
	if (activity->wait)
		add_blocked_holder(lock, holdup, activity);
	else if (delay)
		add_delay(gatherer, holdup, delay, activity->hold.start, activity->hold.end);
	else
		add(gatherer, &holdup, activity->hold.start, activity->hold.end);
}

static void divide_lock_wait(struct lock_wait *lock, const struct wait *wait, u64 start, u64 end)
{
	struct wait copy;

	if (lock->obstacle.is_from_stack) {
		copy = wait_with_holder(lock->gatherer->sites,
					selection_wakeups(lock->gatherer->selection), wait);
		wait = &copy;
	}
	holders_for_each_activity(selection_holders(lock->gatherer->selection), wait, start, end,
				  add_activity, lock);
}

static struct holdup holdup_of(struct gatherer *gatherer, const struct account *account)
{
	struct names *names = &gatherer->selection->names;

	return (struct holdup){
		.place = gatherer->selection->place[account->label.scope] - 1,
		.begins_wait = true,
		.labels = { [HOLDUP_WAITER] = name_or_unknown(names, account->label.comm),
			    [HOLDUP_STEP] = names_step(names, account)->name },
	};
}

static void add_sleep(struct gatherer *gatherer, struct holdup holdup, const struct wait *wait)
{
	const struct recording *rec = gatherer->selection->rec;
	struct obstacle obstacle = obstacle_of(gatherer->sites, wait);
	u64 start = sleep_start(rec, wait), end = sleep_end(rec, wait);

	holdup.labels[HOLDUP_SYSCALL] = name_or_unknown(&gatherer->selection->names, wait->syscall);
	if (blame_deadlock(gatherer, &holdup, wait)) {
		add(gatherer, &holdup, start, end);
		return;
	}
	blame(&holdup, obstacle.kind, obstacle.object, obstacle.object_kind);
	if (obstacle.kind == BOTTLENECK_LOCK || obstacle.kind == BOTTLENECK_GIL)
		divide_lock_wait(&(struct lock_wait){ gatherer, holdup, obstacle,
						      .comm = wait_thread(rec, wait)->comm },
				 wait, start, end);
	else if (obstacle.kind)
		add(gatherer, &holdup, start, end);
}

static void add_reclaim(const struct sample *sample, void *context)
{
	struct gatherer *gatherer = context;
	struct selection *selection = gatherer->selection;
	const struct landmark *landmark = call_sites_landmark(gatherer->sites, sample->stack);
	const struct account *account = &selection->rec->accounts.at[sample->account];
	u64 ns = scale(account->total.cpu_ns, sample->weight.cpu_ns,
		       account->sampled.cpu_ns + account->lost.cpu_ns);
	struct holdup holdup;

	if (!landmark || landmark->kind != OBJECT_RECLAIM ||
	    !selection_has_account(selection, account))
		return;
	holdup = holdup_of(gatherer, account);
	blame(&holdup, BOTTLENECK_RECLAIM,
	      interner_add_text(&selection->names.texts, landmark->object), OBJECT_RECLAIM);
	holdup.is_on_cpu = true;
	holdup.begins_wait = false;
	add(gatherer, &holdup, sample->time - MIN(ns, sample->time), sample->time);
}

void root_causes_find(struct selection *selection, const struct call_sites *sites,
		      const struct deadlocks *deadlocks, holdup_vec *holdups)
{
	const struct recording *rec = selection->rec;
	struct gatherer gatherer = { selection, sites, deadlocks, .holdups = holdups };

	culprits_init(&gatherer.culprits, selection, &(struct key_list){ { KEY_BEHIND }, 1 },
		      add_share, &gatherer);
	if (rec->delay_shares.count)
		list_insiders(&gatherer);
	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);
		const struct account *account = &rec->accounts.at[wait->account];
		struct holdup holdup;

		if (!selection_has_account(selection, account))
			continue;
		holdup = holdup_of(&gatherer, account);
		if (sleep_length(rec, wait))
			add_sleep(&gatherer, holdup, wait);
		if (wait->ready && wait->ready < wait->resumed)
			add_delay(&gatherer, holdup, wait, sleep_end(rec, wait),
				  MAX(wait->resumed, sleep_end(rec, wait)));
	}
	recording_for_each_sample(rec, add_reclaim, &gatherer);
	culprits_deinit(&gatherer.culprits);
	interner_deinit(&gatherer.insiders);
	map_deinit(&gatherer.is_outsider);
}
