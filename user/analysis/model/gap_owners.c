// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/gap_owners.h"
#include "util/sort.h"

/* A parent that runs this soon after a child's exit is taken to have been woken by it. */
#define LONGEST_REAPING (250 * NS_PER_MS)
/* A chain of forks can be any length, and nothing polls from further up. */
#define MAX_ANCESTORS 32

struct child_exit {
	u32 parent; /* a process */
	u64 time;
};

/* A descendant's sleep, on the stack of one of its ancestors. */
struct sleeper {
	u32 wait;
	u32 below; /* index + 1, or 0 */
};

struct finder {
	const struct recording *rec;
	const struct programs *programs;
	VEC(struct child_exit) exits; /* by parent and time */
	VEC(struct sleeper) sleepers;
	struct map tops; /* from a scope and a process to the top of its stack, + 1 */
};

static u32 parent_of(const struct programs *programs, u32 process)
{
	return programs->all.at[programs->all.at[process].parent].process;
}

static u32 process_of(const struct finder *finder, const struct wait *wait)
{
	return finder->programs->all.at[finder->programs->of_account[wait->account]].process;
}

static int compare_exits(const void *left, const void *right)
{
	const struct child_exit *a = left, *b = right;

	return COMPARE(a->parent, b->parent) ?: COMPARE(a->time, b->time);
}

static void find_exits(struct finder *finder, bool *has_children)
{
	const struct programs *programs = finder->programs;
	auto_free u64 *ends = xcalloc_array(programs->all.count, sizeof(u64));

	vec_for_each(program, &programs->all)
		ends[program->process] = MAX(ends[program->process], program->end);
	for (u32 i = 1; i < programs->all.count; i++) {
		u32 parent = parent_of(programs, i);

		if (programs->all.at[i].process != i || !parent)
			continue;
		has_children[parent] = true;
		*vec_push(&finder->exits) = (struct child_exit){ parent, ends[i] };
	}
	vec_sort(&finder->exits, compare_exits);
}

/* Where wake-ups are seen, such a gap is already known as time spent ready. */
static bool follows_an_exit(const struct finder *finder, const struct wait *wait)
{
	struct child_exit now = { process_of(finder, wait), wait->resumed };
	const struct child_exit *latest;
	size_t before;

	if (wait->reason != WPLAT_REASON_UNKNOWN)
		return false;
	before = vec_count_leading(item, &finder->exits, compare_exits(item, &now) <= 0);
	latest = before ? &finder->exits.at[before - 1] : NULL;
	return latest && latest->parent == now.parent && latest->time >= wait->left &&
	       wait->resumed - latest->time <= LONGEST_REAPING;
}

static bool precedes_its_process(const struct finder *finder, const struct wait *wait)
{
	return finder->programs->all.at[process_of(finder, wait)].start + wait->gap_ns >
	       wait->resumed;
}

static u64 stack_key(const struct finder *finder, const struct wait *wait, u32 process)
{
	return (u64)finder->rec->accounts.at[wait->account].label.scope << 32 | process;
}

static void tell_ancestors(struct finder *finder, u32 index)
{
	const struct wait *wait = &finder->rec->waits.at[index];
	u32 process = parent_of(finder->programs, process_of(finder, wait));

	for (int i = 0; process && i < MAX_ANCESTORS; i++) {
		u64 key = stack_key(finder, wait, process);

		*vec_push(&finder->sleepers) =
			(struct sleeper){ index, map_get(&finder->tops, key) };
		map_set(&finder->tops, key, finder->sleepers.count);
		process = parent_of(finder->programs, process);
	}
}

/* Of the descendants that slept on through the end of @wait's gap: the first to end one itself. */
static const struct sleeper *next_to_wake(struct finder *finder, const struct wait *wait)
{
	u64 key = stack_key(finder, wait, process_of(finder, wait));
	u32 top = map_get(&finder->tops, key);

	while (top &&
	       finder->rec->waits.at[finder->sleepers.at[top - 1].wait].left >= wait->resumed)
		top = finder->sleepers.at[top - 1].below;
	map_set(&finder->tops, key, top);
	return top ? &finder->sleepers.at[top - 1] : NULL;
}

/* The waits must come from the latest to the earliest. */
static u32 owner_of(struct finder *finder, u32 index)
{
	const struct wait *wait = &finder->rec->waits.at[index];
	bool may_poll = wait->reason == WPLAT_REASON_TIMER || wait->reason == WPLAT_REASON_UNKNOWN;
	const struct sleeper *sleeper = may_poll ? next_to_wake(finder, wait) : NULL;

	if (follows_an_exit(finder, wait) || precedes_its_process(finder, wait))
		return NO_GAP_OWNER;
	if (sleeper)
		return sleeper->wait;
	/* Only long gaps are in every recording, so only they are evidence. */
	if (wait->left && wait->gap_ns >= WPLAT_LONG_GAP_NS &&
	    wait->resumed - wait->ready < wait->gap_ns)
		tell_ancestors(finder, index);
	return index;
}

static u64 end_of(const void *index, const void *waits)
{
	return ((const struct wait *)waits)[*(const u32 *)index].resumed;
}

void gap_owners_init(struct gap_owners *owners, const struct recording *rec,
		     const struct programs *programs)
{
	struct finder finder = { .rec = rec, .programs = programs };
	u32_vec order = {};

	owners->of_wait = xcalloc_array(rec->waits.count, sizeof(u32));
	owners->has_children = xcalloc_array(programs->all.count, sizeof(bool));
	find_exits(&finder, owners->has_children);
	for (u32 i = 0; i < rec->waits.count; i++) {
		owners->of_wait[i] = i;
		if (rec->waits.at[i].gap_ns && rec->accounts.at[rec->waits.at[i].account].labelled)
			*vec_push(&order) = i;
	}
	vec_sort_by_key(&order, end_of, rec->waits.at);
	/* Backwards, except among those that end at one moment. */
	for (size_t end = order.count, first = end; end; end = first) {
		u64 moment = end_of(&order.at[end - 1], rec->waits.at);

		while (first && end_of(&order.at[first - 1], rec->waits.at) == moment)
			first--;
		for (size_t i = first; i < end; i++)
			owners->of_wait[order.at[i]] = owner_of(&finder, order.at[i]);
	}
	vec_deinit(&order);
	vec_deinit(&finder.exits);
	vec_deinit(&finder.sleepers);
	map_deinit(&finder.tops);
}

void gap_owners_deinit(struct gap_owners *owners)
{
	free(owners->of_wait);
	free(owners->has_children);
}
