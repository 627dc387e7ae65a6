// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/deadlocks.h"
#include "analysis/service/obstacles.h"

/* Holders are read one after another, so short waits can look like a cycle that never was. */
#define SHORTEST_DEADLOCK (50 * NS_PER_MS)

struct stuck_thread {
	const struct wait *wait;
	u32 holder_tid;
	u32 walk; /* the one that came here first, from 1 */
};

struct finder {
	const struct recording *rec;
	const struct call_sites *sites;
	struct deadlocks *deadlocks;
	VEC(struct stuck_thread) threads;
	struct map by_tid; /* with the scope; from 1 */
};

/* No wake-up may be seen, and a fatal signal's come from several threads. */
static bool ends_with_process(struct selection *selection, const struct wait *wait)
{
	struct names *names = &selection->names;
	u32 index = names_program(names, &selection->rec->accounts.at[wait->account]);
	const struct program *program = &names_steps(names)->programs.all.at[index];

	return program->exited && wait->ready + LONGEST_EXIT >= program->end;
}

/* A thread can hold a lock while it joins one that needs it. */
static bool is_stuck(struct selection *selection, const struct wait *wait)
{
	const struct recording *rec = selection->rec;

	return selection_has_account(selection, &rec->accounts.at[wait->account]) &&
	       (wait_is_for_lock(rec, wait) || wait_kind(rec, wait) == OBJECT_CHILD) &&
	       sleep_length(rec, wait) >= SHORTEST_DEADLOCK &&
	       (wait->flags & WAIT_UNFINISHED || ends_with_process(selection, wait));
}

static void list_stuck(struct finder *finder, struct selection *selection)
{
	const struct recording *rec = finder->rec;

	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);
		const struct account_label *thread = wait_thread(rec, wait);
		u32 holder;

		if (!is_stuck(selection, wait))
			continue;
		/* At the very end, the thread that ends the process may seem to be the holder. */
		holder = wait->holder_tid ?:
					    holders_at(selection_holders(selection), wait,
						       sleep_end(rec, wait) - SHORTEST_DEADLOCK / 2)
					 .tid;
		*vec_push(&finder->threads) = (struct stuck_thread){ wait, .holder_tid = holder };
		map_set(&finder->by_tid, (u64)thread->scope << 32 | thread->tid,
			finder->threads.count);
	}
}

/* NULL if the holder is not stuck itself. */
static struct stuck_thread *holder_of(const struct finder *finder,
				      const struct stuck_thread *thread)
{
	u64 scope = wait_thread(finder->rec, thread->wait)->scope;
	u64 number = map_get(&finder->by_tid, scope << 32 | thread->holder_tid);

	return number && thread->holder_tid ? &finder->threads.at[number - 1] : NULL;
}

static struct deadlock_link link_of(const struct finder *finder, const struct wait *wait)
{
	const struct account_label *thread = wait_thread(finder->rec, wait);
	struct names *names = finder->sites->names;

	return (struct deadlock_link){ thread->tid, names_string(names, thread->comm),
				       wait_object_label(names, wait), wait_kind(finder->rec, wait),
				       call_sites_find(finder->sites, wait->stack) };
}

static void add_cycle(struct finder *finder, const struct stuck_thread *thread)
{
	const struct recording *rec = finder->rec;
	const struct stuck_thread *first = thread, *start = thread;
	struct deadlock deadlock = {};
	u64 until = ~0ULL;

	do {
		deadlock.length++;
		deadlock.since = MAX(deadlock.since, sleep_start(rec, thread->wait));
		until = MIN(until, sleep_end(rec, thread->wait));
		if (wait_thread(rec, thread->wait)->tid < wait_thread(rec, first->wait)->tid)
			first = thread;
		thread = holder_of(finder, thread);
	} while (thread != start);
	if (until < deadlock.since + SHORTEST_DEADLOCK)
		return;
	for (u32 i = 0; i <= deadlock.length; i++, first = holder_of(finder, first)) {
		if (i <= MAX_DEADLOCK_LINKS)
			deadlock.links[i] = link_of(finder, first->wait);
		map_set(&finder->deadlocks->of_wait, wait_number(rec, first->wait),
			finder->deadlocks->all.count + 1);
	}
	*vec_push(&finder->deadlocks->all) = deadlock;
}

void deadlocks_init(struct deadlocks *deadlocks, struct selection *selection,
		    const struct call_sites *sites)
{
	struct finder finder = { selection->rec, sites, .deadlocks = deadlocks };

	*deadlocks = (struct deadlocks){};
	list_stuck(&finder, selection);
	for (u32 walk = 1; walk <= finder.threads.count; walk++) {
		struct stuck_thread *thread = &finder.threads.at[walk - 1];

		for (; thread && !thread->walk; thread = holder_of(&finder, thread))
			thread->walk = walk;
		if (thread && thread->walk == walk)
			add_cycle(&finder, thread);
	}
	vec_deinit(&finder.threads);
	map_deinit(&finder.by_tid);
}

void deadlocks_deinit(struct deadlocks *deadlocks)
{
	vec_deinit(&deadlocks->all);
	map_deinit(&deadlocks->of_wait);
}
