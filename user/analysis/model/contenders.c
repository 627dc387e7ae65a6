// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/contenders.h"

/* How many threads' returns to a CPU, just before a waiter's, are searched for its holder. */
#define MAX_RETURNS 16
#define LEAST_OCCASIONS 3

struct inference {
	const struct recording *rec;
	bool has_every_wait;
	VEC(const struct wait *) returns; /* by scope and time */
};

/* How much of one lock's waiting a thread could explain. */
struct suspect {
	u64 ns;
	u32 occasions;
	const struct wait *latest;
};

static int by_resumption(const void *left, const void *right, void *context)
{
	const struct wait *a = *(const struct wait *const *)left;
	const struct wait *b = *(const struct wait *const *)right;

	return COMPARE(wait_thread(context, a)->scope, wait_thread(context, b)->scope) ?:
		       COMPARE(a->resumed, b->resumed);
}

/* The return to a CPU that came @back before the waiter's, if it was a fellow thread's; or NULL. */
static const struct wait *earlier_return(const struct inference *inference, const struct wait *wait,
					 size_t back)
{
	const struct recording *rec = inference->rec;
	size_t own = vec_count_leading(each, &inference->returns,
				       by_resumption(each, &wait, (void *)rec) < 0);
	const struct account_label *waiter = wait_thread(rec, wait), *other;

	if (own < back)
		return NULL;
	other = wait_thread(rec, inference->returns.at[own - back]);
	return other->scope == waiter->scope && other->pid == waiter->pid &&
			       other->tid != waiter->tid ?
		       inference->returns.at[own - back] :
		       NULL;
}

/* The same, if that thread was away from before the wait began, and for most of it. */
static const struct wait *covering_return(const struct inference *inference,
					  const struct wait *wait, size_t back)
{
	const struct wait *other = earlier_return(inference, wait, back);

	return other && other->object != wait->object && other->left <= wait->left &&
			       other->resumed > wait->left + (wait->resumed - wait->left) / 2 ?
		       other :
		       NULL;
}

static bool is_unexplained(const struct contender *contender)
{
	return !contender->comm && !(contender->wait->flags & WAIT_UNFINISHED) &&
	       contender->wait->left;
}

/* A thread that again and again comes back just before the waiters, for most of their time; or 0. */
static u32 regular_holder(const struct inference *inference, const struct contender *all,
			  size_t count)
{
	VEC(struct suspect) suspects = {};
	struct map index = {}; /* by thread, + 1 */
	u64 total = 0, most = 0;
	u32 found = 0;

	for (const struct contender *contender = all; contender < all + count; contender++) {
		u64 ns = sleep_length(inference->rec, contender->wait);

		total += is_unexplained(contender) ? ns : 0;
		for (size_t back = 1;
		     is_unexplained(contender) && ns >= NS_PER_MS && back <= MAX_RETURNS; back++) {
			const struct wait *other =
				covering_return(inference, contender->wait, back);
			u32 tid = other ? wait_thread(inference->rec, other)->tid : 0;
			struct suspect *suspect;

			if (!other)
				continue;
			if (!map_get(&index, tid)) {
				*vec_push(&suspects) = (struct suspect){};
				map_set(&index, tid, suspects.count);
			}
			suspect = &suspects.at[map_get(&index, tid) - 1];
			*suspect =
				(struct suspect){ suspect->ns + ns,
						  suspect->occasions + (other != suspect->latest),
						  other };
			if (suspect->occasions >= LEAST_OCCASIONS && suspect->ns > most) {
				most = suspect->ns;
				found = tid;
			}
		}
	}
	vec_deinit(&suspects);
	map_deinit(&index);
	return most > total / 3 * 2 ? found : 0;
}

/*
 * If only one thread ran between a gap and a waiter's return, it let go. On a busy machine the
 * waiter may have been ready long before that, so a lock that has a regular holder goes by that.
 */
static const struct wait *return_of_holder(const struct inference *inference,
					   const struct wait *wait, u32 regular)
{
	const struct wait *other;

	for (size_t back = 1; regular && back <= MAX_RETURNS; back++) {
		other = covering_return(inference, wait, back);
		if (other && wait_thread(inference->rec, other)->tid == regular)
			return other;
	}
	other = inference->has_every_wait ? earlier_return(inference, wait, 1) : NULL;
	return other && other->gap_ns &&
			       (!regular || wait_thread(inference->rec, other)->tid == regular) ?
		       other :
		       NULL;
}

static void infer_for_lock(const struct inference *inference, struct contender *all, size_t count)
{
	u32 regular = regular_holder(inference, all, count);

	for (struct contender *contender = all; contender < all + count; contender++) {
		const struct wait *other =
			contender->comm || contender->wait->flags & WAIT_UNFINISHED ?
				NULL :
				return_of_holder(inference, contender->wait, regular);

		if (!other)
			continue;
		contender->tid = wait_thread(inference->rec, other)->tid;
		contender->comm = wait_thread(inference->rec, other)->comm;
	}
}

void contenders_infer_holders(const struct recording *rec, contender_vec *all)
{
	struct inference inference = { rec, .has_every_wait = recording_has_every_wait(rec) };

	vec_for_each(wait, &rec->waits)
		if (rec->accounts.at[wait->account].labelled)
			*vec_push(&inference.returns) = wait;
	if (inference.returns.count)
		qsort_r(inference.returns.at, inference.returns.count, sizeof(const struct wait *),
			by_resumption, (void *)rec);
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		enum wait_object_kind kind = wait_kind(rec, all->at[first].wait);

		while (end < all->count && all->at[end].wait->object == all->at[first].wait->object)
			end++;
		if (kind == OBJECT_MUTEX || kind == OBJECT_RWLOCK)
			infer_for_lock(&inference, all->at + first, end - first);
	}
	vec_deinit(&inference.returns);
}
