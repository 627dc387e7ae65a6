// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/culprits.h"
#include "analysis/service/holdups.h"
#include "analysis/service/obstacles.h"
#include "analysis/spans/holder_function.h"
#include "analysis/spans/wait_causes.h"

/* What tells one cause from another. The rest of what is known of a wait is its details. */
struct cause_key {
	u32 kind;
	u32 object;
	u32 object_kind;
	u32 function;
	u32 syscall;
	u32 culprit;
	u32 holder_function;
	u32 through;
};

struct wait_causes {
	struct selection *selection;
	const struct call_sites *sites;
	struct culprits culprits;
	struct map stacks;	     /* from a system call and an object, to one of their waits' */
	struct map holder_functions; /* from a lock and its holder's stack, to a name + 1 */
	struct interner keys;
	u32_vec cause_of_key;
	/* A detail's group is its cause, and its length is its weight. Its waiter is a function. */
	struct interner detail_index;
	holdup_vec details;
	VEC(struct activity) activities; /* of the wait in hand */
	/* For the span in hand. */
	span_cause_vec *causes;
	span_part_vec *parts;
	u32 weight;
	u64 steps;
};

static u32 add_part(struct wait_causes *finder, const struct cause_key *key, u64 ns)
{
	bool added;
	u32 id = interner_add(&finder->keys, key, sizeof(*key), &added);

	if (added) {
		*vec_push(&finder->cause_of_key) = finder->causes->count;
		*vec_push(finder->causes) = (struct span_cause){
			.kind = key->kind,
			.object_kind = key->object_kind,
			.culprit = key->culprit,
			.holder_function = key->holder_function,
			.through = key->through,
		};
	}
	*vec_push(finder->parts) = (struct span_part){ finder->cause_of_key.at[id], ns };
	finder->steps++;
	return finder->cause_of_key.at[id];
}

static void add_share(const struct weighted_sample *share, void *context)
{
	struct wait_causes *finder = context;
	struct names *names = &finder->selection->names;
	const char *behind = recording_string(names->rec, share->labels.behind);

	if (!strcmp(behind, "[cpu.max]"))
		add_part(finder, &(struct cause_key){ .kind = SPAN_CAUSE_CPU_MAX },
			 share->weight.wall_ns);
	else if (strchr(behind, '/'))
		add_part(
			finder,
			&(struct cause_key){ SPAN_CAUSE_NEIGHBOUR,
					     .culprit = names_string(names, share->labels.behind) },
			share->weight.wall_ns);
}

static void add_delay(struct wait_causes *finder, const struct wait *wait, u64 start, u64 end)
{
	struct weighted_sample sample = selection_sample(
		finder->selection, &finder->selection->rec->accounts.at[wait->account],
		SOURCE_RUNNABLE);

	sample.wait = wait;
	sample.time = end;
	sample.weight.wall_ns = end - start;
	culprits_divide(&sample, &finder->culprits);
}

static void add_detail(struct wait_causes *finder, struct holdup detail, u64 ns)
{
	u32 key[1 + NR_HOLDUP_LABELS] = { detail.group }, id;
	bool added;

	memcpy(key + 1, detail.labels, sizeof(detail.labels));
	id = interner_add(&finder->detail_index, key, sizeof(key), &added);
	if (added)
		*vec_push(&finder->details) = detail;
	/* Those of typical spans describe a cause only if it has no others. */
	finder->details.at[id].end += ns * finder->weight ?: 1;
}

static void keep_activity(const struct activity *activity, void *context)
{
	struct wait_causes *finder = context;

	*vec_push(&finder->activities) = *activity;
}

/* A holder has no stack between two samples, or while it has no CPU. It is taken to be nearby. */
static const struct activity *nearest_with_stack(const struct wait_causes *finder, size_t index)
{
	const struct activity *all = finder->activities.at;

	for (size_t at = index + 1; at-- && all[at].tid == all[index].tid;)
		if (all[at].stack)
			return &all[at];
	for (size_t at = index; at < finder->activities.count && all[at].tid == all[index].tid;
	     at++)
		if (all[at].stack)
			return &all[at];
	return NULL;
}

/* The first answer for a stack stands, so that one cause is not split in two. */
static u32 function_that_held(struct wait_causes *finder, const struct wait *wait,
			      const struct activity *seen)
{
	u64 key = (u64)wait->object << 32 | seen->stack;

	if (!map_get(&finder->holder_functions, key))
		map_set(&finder->holder_functions, key,
			1ULL + holder_function(finder->sites, selection_wakeups(finder->selection),
					       wait, seen));
	return map_get(&finder->holder_functions, key) - 1;
}

/* Without wake-ups, a sleep seems to go on while the lock is free, and its holder sleeps on. */
static bool had_let_go(const struct recording *rec, const struct wait *wait,
		       const struct activity *activity)
{
	return wait->reason == WPLAT_REASON_UNKNOWN && wait_is_for_lock(rec, wait) &&
	       !(wait->flags & WAIT_UNFINISHED) && activity->wait &&
	       activity->wait->ready > wait->ready;
}

static u64 site_of(const struct wait *wait)
{
	return (u64)wait->syscall << 32 | wait->object;
}

/* Only some of a stream of short sleeps are recorded with their stacks. */
static u32 function_of(const struct wait_causes *finder, const struct wait *wait)
{
	return call_sites_find(finder->sites,
			       wait->stack ?: map_get(&finder->stacks, site_of(wait)))
		.function;
}

/* A lock with a name is one cause wherever it is taken. Other waits go by where they happen. */
static struct cause_key key_of(const struct wait_causes *finder, const struct wait *wait,
			       struct obstacle obstacle)
{
	struct names *names = &finder->selection->names;
	struct cause_key key = { SPAN_CAUSE_WAIT, .object_kind = obstacle.object_kind };

	if (obstacle.is_from_stack || wait_is_for_lock(names->rec, wait))
		key.kind = SPAN_CAUSE_LOCK;
	else if (obstacle.kind == BOTTLENECK_SLOW_DISK)
		key.kind = SPAN_CAUSE_DISK;
	if (key.kind == SPAN_CAUSE_LOCK && !strstr(names_text(names, obstacle.object), "0x")) {
		key.object = obstacle.object;
	} else {
		key.function = function_of(finder, wait);
		key.syscall = name_or_unknown(names, wait->syscall);
	}
	return key;
}

static void add_sleep(struct wait_causes *finder, const struct wait *wait, u64 start, u64 end)
{
	const struct wakeups *wakeups = selection_wakeups(finder->selection);
	struct names *names = &finder->selection->names;
	struct obstacle obstacle = obstacle_of(finder->sites, wait);
	struct cause_key key = key_of(finder, wait, obstacle);
	struct holdup detail = { .labels = {
					 [HOLDUP_WAITER] = function_of(finder, wait),
					 [HOLDUP_SYSCALL] = name_or_unknown(names, wait->syscall),
					 [HOLDUP_OBJECT] = obstacle.object,
				 } };
	struct wait with_holder;

	if (obstacle.is_from_stack) {
		with_holder = wait_with_holder(finder->sites, wakeups, wait);
		wait = &with_holder;
	}
	finder->activities.count = 0;
	holders_for_each_activity(selection_holders(finder->selection), wait, start, end,
				  keep_activity, finder);
	for (size_t i = 0; i < finder->activities.count; i++) {
		const struct activity *activity = &finder->activities.at[i];
		const struct activity *seen = nearest_with_stack(finder, i);
		u64 ns = activity->hold.end - activity->hold.start;

		if (had_let_go(names->rec, wait, activity))
			continue;
		key.culprit = name_or_unknown(names, activity->comm);
		key.through =
			name_or_unknown(names, names->rec->wait_objects.at[activity->through].name);
		key.holder_function = seen && key.kind == SPAN_CAUSE_LOCK ?
					      function_that_held(finder, wait, seen) :
					      NAME_UNKNOWN;
		detail.group = add_part(finder, &key, ns);
		holdup_describe(&detail, finder->sites, activity->state, activity->stack,
				activity->wait);
		add_detail(finder, detail, ns);
	}
}

u64 wait_causes_divide(struct wait_causes *finder, const struct span *span, u32 place, u32 weight,
		       span_cause_vec *causes, span_part_vec *parts)
{
	const struct wakeups *wakeups = selection_wakeups(finder->selection);
	const struct recording *rec = finder->selection->rec;
	u32 scope = finder->selection->scopes.at[place];
	u64 at = span->began, end = span_end(span);
	const struct wait *wait;

	finder->causes = causes;
	finder->parts = parts;
	finder->weight = weight;
	for (finder->steps = 0;
	     at < end && (wait = wakeups_next_wait(wakeups, scope, span->tid, at));
	     at = wait->resumed, finder->steps++) {
		if (overlap(sleep_start(rec, wait), sleep_end(rec, wait), at, end))
			add_sleep(finder, wait, MAX(sleep_start(rec, wait), at),
				  MIN(sleep_end(rec, wait), end));
		if (wait->ready && overlap(wait->ready, wait->resumed, at, end))
			add_delay(finder, wait, MAX(wait->ready, at), MIN(wait->resumed, end));
	}
	return finder->steps;
}

static void describe(struct span_cause *cause, struct holdup_span details)
{
	u64 ns = holdups_length(details);

	cause->occupation = holdups_occupation(details);
	cause->object = holdups_narrow(&details, HOLDUP_OBJECT);
	cause->has_other_objects = holdups_length(details) < ns - ns / 10;
	cause->site.function = holdups_narrow(&details, HOLDUP_WAITER);
	cause->syscall = holdups_commonest(details, HOLDUP_SYSCALL);
}

static int compare_details(const void *left, const void *right)
{
	return COMPARE(((const struct holdup *)left)->group, ((const struct holdup *)right)->group);
}

void wait_causes_describe(struct wait_causes *finder, span_cause_vec *causes)
{
	struct holdup *all = finder->details.at;

	vec_sort(&finder->details, compare_details);
	for (size_t first = 0, end = 0; first < finder->details.count; first = end) {
		while (end < finder->details.count && all[end].group == all[first].group)
			end++;
		describe(&causes->at[all[first].group],
			 (struct holdup_span){ all + first, end - first });
	}
	interner_deinit(&finder->keys);
	interner_deinit(&finder->detail_index);
	vec_deinit(&finder->cause_of_key);
	vec_deinit(&finder->details);
}

struct wait_causes *wait_causes_create(struct selection *selection, const struct call_sites *sites)
{
	struct wait_causes *finder = xnew(struct wait_causes);

	finder->selection = selection;
	finder->sites = sites;
	vec_for_each(wait, &selection->rec->waits)
		if (wait->stack && wait->syscall)
			map_set(&finder->stacks, site_of(wait), wait->stack);
	culprits_init(&finder->culprits, selection, &(struct key_list){ { KEY_BEHIND }, 1 },
		      add_share, finder);
	return finder;
}

void wait_causes_destroy(struct wait_causes *finder)
{
	culprits_deinit(&finder->culprits);
	vec_deinit(&finder->activities);
	map_deinit(&finder->stacks);
	map_deinit(&finder->holder_functions);
	free(finder);
}
