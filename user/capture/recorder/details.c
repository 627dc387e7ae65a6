// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/details.h"

#define HOLD_NS (3 * NS_PER_S)
#define HOLD_IN_SPAN_NS (60 * NS_PER_S) /* for a thread that may still be in its span */
#define MAX_HELD (1U << 18)
#define MAX_CHAIN 16		/* of threads that each waited for the next */
#define MAX_SUSPECTS 1024	/* threads that are searched for one wait's holder */
#define LONG_WAIT_NS NS_PER_S	/* such a wait is kept whatever it was part of */
#define SAMPLE_ROUNDING_NS 1000 /* the file dates a sample up to this much early */

struct held_sample {
	struct sample sample;
	bool kept;
};

struct held_sleep {
	struct wait wait;
	bool kept;
	u64 traced[2]; /* the part of it for which its causes have been kept */
};

struct held_share {
	struct delay_share share;
	bool kept;
};

struct held_thread {
	VEC(struct held_sample) samples;
	VEC(struct held_sleep) waits;
	VEC(struct held_share) shares;
	u64 span_ended; /* its latest, or 0 */
};

typedef VEC(struct sample) sample_vec;
typedef VEC(struct wait) wait_vec;

static struct held_thread *thread_get(struct details *details, u32 tid)
{
	struct held_thread *thread = map_get_pointer(&details->threads, tid);

	if (!thread) {
		thread = xnew(struct held_thread);
		map_set_pointer(&details->threads, tid, thread);
	}
	return thread;
}

static void thread_destroy(struct held_thread *thread)
{
	vec_deinit(&thread->samples);
	vec_deinit(&thread->waits);
	vec_deinit(&thread->shares);
	free(thread);
}

void details_add_sample(struct details *details, u32 tid, const struct sample *sample)
{
	struct held_thread *thread;

	if (!details->over_ns) {
		writer_sample(details->writer, sample);
		return;
	}
	thread = thread_get(details, tid);
	*vec_push(&thread->samples) = (struct held_sample){ .sample = *sample };
	details->nr_held++;
}

/* When it began, as far as is known. */
static u64 wait_start(const struct wait *wait)
{
	return wait->left ?: wait->flags & WAIT_BEGAN_BEFORE ? 0 : wait->ready;
}

void details_add_wait(struct details *details, u32 tid, const struct wait *wait)
{
	struct held_thread *thread;

	if (!details->over_ns) {
		writer_wait(details->writer, wait);
		return;
	}
	thread = thread_get(details, tid);
	*vec_push(&thread->waits) = (struct held_sleep){
		.wait = *wait,
		.kept = wait->resumed - wait_start(wait) >= LONG_WAIT_NS ||
			wait->gap_ns >= MAX(details->over_ns, WPLAT_LONG_GAP_NS),
	};
	details->nr_held++;
}

void details_add_delay_share(struct details *details, const struct delay_share *share)
{
	struct held_thread *thread;

	if (!details->over_ns) {
		writer_delay_share(details->writer, share);
		return;
	}
	thread = thread_get(details, share->tid);
	*vec_push(&thread->shares) = (struct held_share){ .share = *share };
	details->nr_held++;
}

void details_note_span(struct details *details, u32 tid, u64 ended)
{
	thread_get(details, tid)->span_ended = ended;
}

/* A time in one thread's life that is to be kept. */
struct stretch {
	u32 tid;
	u32 depth;
	u64 from;
	u64 until;
};

typedef VEC(struct stretch) stretch_vec;

static void keep_samples(struct held_thread *thread, u64 from, u64 until)
{
	size_t i = vec_count_leading(held, &thread->samples, held->sample.time < from);

	for (; i < thread->samples.count &&
	       thread->samples.at[i].sample.time <= until + SAMPLE_ROUNDING_NS;
	     i++)
		thread->samples.at[i].kept = true;
}

static void keep_shares(struct held_thread *thread, u64 resumed)
{
	size_t i = vec_count_leading(held, &thread->shares, held->share.resumed < resumed);

	for (; i < thread->shares.count && thread->shares.at[i].share.resumed == resumed; i++)
		thread->shares.at[i].kept = true;
}

static void trace_causes(struct held_sleep *held, const struct stretch *within, stretch_vec *todo)
{
	const struct wait *wait = &held->wait;
	struct stretch cause = { .depth = within->depth + 1,
				 .from = MAX(within->from, wait_start(wait)),
				 .until = MIN(within->until, wait->ready) };

	if (cause.depth > MAX_CHAIN || cause.from > cause.until ||
	    (held->traced[0] <= cause.from && cause.until <= held->traced[1]))
		return;
	if (held->traced[1]) {
		cause.from = MIN(cause.from, held->traced[0]);
		cause.until = MAX(cause.until, held->traced[1]);
	}
	held->traced[0] = cause.from;
	held->traced[1] = cause.until;
	cause.tid = wait->waker_tid;
	if (cause.tid)
		*vec_push(todo) = cause;
	cause.tid = wait->holder_tid;
	if (cause.tid)
		*vec_push(todo) = cause;
}

/*
 * With no wake-up seen, a holder is later looked for among the threads that were away for most of
 * the wait. The sleep before shows which of its functions did not have the lock.
 */
static void keep_suspects(struct details *details, const struct wait *wait)
{
	if (wait->reason != WPLAT_REASON_UNKNOWN || !wait->object || !wait->left ||
	    wait->resumed - wait->left < details->over_ns / 2 ||
	    details->threads.count > MAX_SUSPECTS)
		return;
	map_for_each(slot, &details->threads) {
		struct held_thread *thread = map_slot_pointer(slot);
		size_t past =
			vec_count_leading(held, &thread->waits, held->wait.left <= wait->left);
		u64 back = past ? thread->waits.at[past - 1].wait.resumed : 0;

		if (back <= (wait->left + wait->resumed) / 2 || back >= wait->resumed)
			continue;
		thread->waits.at[past - 1].kept = true;
		thread->waits.at[past - MIN(past, 2)].kept = true;
		keep_samples(thread, back, wait->resumed);
	}
}

static void keep_stretch(struct details *details, struct stretch stretch, stretch_vec *todo)
{
	struct held_thread *thread = map_get_pointer(&details->threads, stretch.tid);
	size_t i;

	if (!thread)
		return;
	keep_samples(thread, stretch.from, stretch.until);
	i = vec_count_leading(held, &thread->waits, held->wait.resumed < stretch.from);
	/* A holder's sleep before that shows which of its functions did not have the lock. */
	if (stretch.depth && i)
		thread->waits.at[i - 1].kept = true;
	for (; i < thread->waits.count && wait_start(&thread->waits.at[i].wait) <= stretch.until;
	     i++) {
		thread->waits.at[i].kept = true;
		keep_shares(thread, thread->waits.at[i].wait.resumed);
		keep_suspects(details, &thread->waits.at[i].wait);
		trace_causes(&thread->waits.at[i], &stretch, todo);
	}
}

void details_keep(struct details *details, const struct span *span)
{
	stretch_vec todo = {};

	keep_stretch(details,
		     (struct stretch){ span->tid, 0, span->began, span->began + span->length_ns },
		     &todo);
	for (size_t i = 0; i < todo.count; i++)
		keep_stretch(details, todo.at[i], &todo);
	vec_deinit(&todo);
}

/*
 * An account's samples only share out its time, so those that are kept would grow to fill the place
 * of the rest. One of each run of dropped samples is picked by weight, and is given all of it.
 */
static void merge_sample(struct details *details, sample_vec *merged, const struct sample *sample)
{
	vec_for_each(run, merged) {
		struct weight weight = run->weight;

		if (run->account != sample->account)
			continue;
		weight_add(&weight, sample->weight);
		if (erand48(details->random) < ratio(sample->weight.wall_ns, weight.wall_ns))
			*run = *sample;
		run->time = sample->time;
		run->weight = weight;
		return;
	}
	*vec_push(merged) = *sample;
}

static void write_merged(struct details *details, sample_vec *merged)
{
	vec_for_each(run, merged)
		writer_sample(details->writer, run);
	merged->count = 0;
}

#define drop_first(details, vec, number)                            \
	do {                                                        \
		(vec)->count -= (number);                           \
		(details)->nr_held -= (number);                     \
		if (number)                                         \
			memmove((vec)->at, (vec)->at + (number),    \
				(vec)->count * sizeof(*(vec)->at)); \
	} while (0)

static void release_samples(struct details *details, struct held_thread *thread, u64 before)
{
	size_t count = vec_count_leading(held, &thread->samples, held->sample.time < before);
	sample_vec merged = {};

	for (size_t i = 0; i < count; i++) {
		const struct held_sample *held = &thread->samples.at[i];

		if (!held->kept) {
			merge_sample(details, &merged, &held->sample);
			continue;
		}
		write_merged(details, &merged);
		writer_sample(details->writer, &held->sample);
	}
	write_merged(details, &merged);
	vec_deinit(&merged);
	drop_first(details, &thread->samples, count);
}

static void release_waits(struct details *details, struct held_thread *thread, u64 before,
			  wait_vec *kept)
{
	size_t count = vec_count_leading(held, &thread->waits, held->wait.resumed < before);

	for (size_t i = 0; i < count; i++)
		if (thread->waits.at[i].kept)
			*vec_push(kept) = thread->waits.at[i].wait;
	drop_first(details, &thread->waits, count);
	count = vec_count_leading(held, &thread->shares, held->share.resumed < before);
	for (size_t i = 0; i < count; i++)
		if (thread->shares.at[i].kept)
			writer_delay_share(details->writer, &thread->shares.at[i].share);
	drop_first(details, &thread->shares, count);
}

static int compare_waits(const void *left, const void *right)
{
	const struct wait *a = left, *b = right;

	return COMPARE(a->resumed, b->resumed) ?: COMPARE(a->account, b->account);
}

/* @in_span_before is for a thread's time since its latest span, and is not after @before. */
static void release(struct details *details, u64 before, u64 in_span_before)
{
	struct map left = {};
	wait_vec waits = {};

	map_for_each(slot, &details->threads) {
		struct held_thread *thread = map_slot_pointer(slot);
		u64 limit = MIN(before, MAX(thread->span_ended ?: before, in_span_before));

		release_samples(details, thread, limit);
		release_waits(details, thread, limit, &waits);
		if (thread->samples.count || thread->waits.count || thread->shares.count ||
		    thread->span_ended > in_span_before)
			map_set_pointer(&left, slot->key, thread);
		else
			thread_destroy(thread);
	}
	map_deinit(&details->threads);
	details->threads = left;
	vec_sort(&waits, compare_waits);
	vec_for_each(wait, &waits)
		writer_wait(details->writer, wait);
	vec_deinit(&waits);
}

bool details_are_full(const struct details *details)
{
	return details->nr_held + details->threads.count > MAX_HELD;
}

void details_release(struct details *details, u64 now)
{
	u64 hold = MAX(HOLD_NS, 2 * details->over_ns), hold_in_span = MAX(hold, HOLD_IN_SPAN_NS);

	release(details, now - MIN(now, hold), now - MIN(now, hold_in_span));
	for (; hold && details->nr_held + details->threads.count > MAX_HELD / 2; hold /= 2)
		release(details, now - MIN(now, hold), now - MIN(now, hold));
}

void details_release_all(struct details *details)
{
	release(details, ~0ULL, ~0ULL);
}

void details_deinit(struct details *details)
{
	map_for_each(slot, &details->threads)
		thread_destroy(map_slot_pointer(slot));
	map_deinit(&details->threads);
}
