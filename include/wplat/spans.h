/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The matcher, which turns the hits of probes into spans. Both engines compile it. It allocates
 * nothing and takes no lock.
 *
 * An open span has an owner: its thread, its goroutine, or its id. A call also has a position,
 * which is its stack pointer on entry, and is ended by a return at the same position.
 *
 * No probe sees an exception or a longjmp(). A hit further up the stack suggests one, but so does a
 * signal handler or a coroutine with a stack of its own. So the call below is only marked as
 * passed, and may still return. It is reported as abandoned once its position is used again, its
 * room is needed, or its thread or the recording ends.
 */
#ifndef WPLAT_SPANS_H
#define WPLAT_SPANS_H

#include <wplat/span_clock.h>
#include <wplat/uapi.h>

/* Go moves a stack by a multiple of its smallest one. */
#define WPLAT_GO_STACK_ALIGN 2048
#define WPLAT_EVERY_PROCESS (~0U)

/* The bytes that a call instruction puts on the stack. */
#ifdef __x86_64__
#define WPLAT_CALL_PUSHES 8
#else
#define WPLAT_CALL_PUSHES 0
#endif

/* The caller keeps one for each thread, zeroed at first, and keeps its clock up to date. */
struct wplat_span_thread {
	__u64 key;     /* no other live thread has it */
	__u32 process; /* likewise */
	__u32 scope;   /* this and the next two are only copied into records */
	__u32 pid;
	__u32 tid;
	__u32 kinds_seen; /* the matcher's: a bit for each pair of points that it has hit */
	struct wplat_span_clock clock;
};

struct wplat_span_hit {
	const struct wplat_probe *probe;
	struct wplat_span_thread *thread;
	__u64 time;
	/*
	 * WPLAT_PROBE_CALL has none. Its return probe is a hit of a WPLAT_PROBE_RETURN with none
	 * either, which ends the latest call.
	 */
	__u64 sp;
	__u64 id;	 /* with WPLAT_PROBE_ID; with WPLAT_PROBE_GO, the goroutine's register */
	__u64 stack_top; /* of that goroutine; 0 in every hit, if it cannot be read */
};

enum wplat_span_owner {
	WPLAT_OWNER_NONE, /* the entry is free */
	WPLAT_OWNER_THREAD,
	WPLAT_OWNER_GOROUTINE,
	WPLAT_OWNER_ID,
};

struct wplat_span_key {
	__u64 owner;
	__u32 process;
	__u16 kind;
	__u16 owner_type;
};

struct wplat_open_span {
	struct wplat_open_span *next; /* an older one in its bucket, or a free one */
	struct wplat_span_key key;
	__u64 position;
	__u64 began;
	struct wplat_span_times times; /* its thread's, when it began */
	__u64 thread;
	__u32 scope;
	__u32 pid;
	__u32 tid;
	__u32 too_deep; /* calls within it that found no room, and have not returned */
	bool nested;
	bool passed;
	bool in_kernel;
};

struct wplat_matcher {
	/* The caller sets these, and zeroes the rest. */
	struct wplat_open_span *entries;
	struct wplat_open_span **buckets; /* as many, all NULL */
	__u32 capacity;			  /* a power of two */
	void (*report)(struct wplat_matcher *matcher, const struct wplat_record_span *record);

	struct wplat_open_span *free;
	__u32 touched;	 /* entries from here on have never been used */
	__u32 victim;	 /* the latest that was taken from a full table */
	__u32 nr_shared; /* open spans that no thread owns */
	__u64 lost;	 /* for WPLAT_LOSS_SPAN */
};

static inline struct wplat_span_key wplat_span_thread_key(const struct wplat_span_thread *thread)
{
	return (struct wplat_span_key){ thread->key, thread->process, 0, WPLAT_OWNER_THREAD };
}

static inline struct wplat_span_key wplat_span_hit_key(const struct wplat_span_hit *hit)
{
	struct wplat_span_key key = wplat_span_thread_key(hit->thread);

	key.kind = hit->probe->span;
	if (hit->probe->flags & (WPLAT_PROBE_ID | WPLAT_PROBE_GO)) {
		key.owner = hit->id;
		key.owner_type =
			hit->probe->flags & WPLAT_PROBE_ID ? WPLAT_OWNER_ID : WPLAT_OWNER_GOROUTINE;
	}
	return key;
}

/* The same for all of an owner's kinds. Buckets use the low bits, so the high ones are spare. */
static inline __u32 wplat_span_hash(const struct wplat_span_key *key)
{
	return (key->owner ^ (__u64)key->process << 24) * 0x9e3779b97f4a7c15ULL >> 32;
}

static inline struct wplat_open_span **wplat_matcher_bucket(const struct wplat_matcher *matcher,
							    const struct wplat_span_key *key)
{
	return &matcher->buckets[wplat_span_hash(key) & (matcher->capacity - 1)];
}

static inline bool wplat_span_same_owner(const struct wplat_span_key *a,
					 const struct wplat_span_key *b)
{
	return a->owner == b->owner && a->process == b->process && a->owner_type == b->owner_type;
}

static inline bool wplat_span_same_key(const struct wplat_span_key *a,
				       const struct wplat_span_key *b)
{
	return wplat_span_same_owner(a, b) && a->kind == b->kind;
}

/* With no @thread, nothing was running it, and all its time counts as blocked. */
static inline void wplat_matcher_report(struct wplat_matcher *matcher,
					const struct wplat_open_span *open,
					const struct wplat_span_thread *thread, __u64 now,
					__u16 flags)
{
	struct wplat_span_times times = { { 0 } };

	if (now < open->began)
		now = open->began;
	if (!thread) {
		times.ns[WPLAT_SPAN_BLOCKED] = now - open->began;
	} else if (thread->key == open->thread && thread->clock.started <= open->began) {
		times = wplat_span_clock_read(&thread->clock, now);
		for (int i = 0; i < WPLAT_NR_SPAN_STATES; i++)
			times.ns[i] -= open->times.ns[i];
	} else {
		times = wplat_span_clock_recall(&thread->clock, open->began, now);
		flags |= WPLAT_SPAN_CROSSED;
	}
	if (open->nested)
		flags |= WPLAT_SPAN_NESTED;
	matcher->report(matcher, &(struct wplat_record_span){
					 .header = { sizeof(struct wplat_record_span),
						     WPLAT_RECORD_SPAN, flags, now },
					 .began = open->began,
					 .running_ns = times.ns[WPLAT_SPAN_RUNNING],
					 .runnable_ns = times.ns[WPLAT_SPAN_RUNNABLE],
					 .blocked_ns = times.ns[WPLAT_SPAN_BLOCKED],
					 .scope = thread ? thread->scope : open->scope,
					 .pid = thread ? thread->pid : open->pid,
					 .tid = thread ? thread->tid : open->tid,
					 .span = open->key.kind,
				 });
}

static inline void wplat_matcher_remove(struct wplat_matcher *matcher, struct wplat_open_span *open)
{
	struct wplat_open_span **link = wplat_matcher_bucket(matcher, &open->key);

	while (*link != open)
		link = &(*link)->next;
	*link = open->next;
	matcher->nr_shared -= open->key.owner_type != WPLAT_OWNER_THREAD;
	open->key.owner_type = WPLAT_OWNER_NONE;
	open->next = matcher->free;
	matcher->free = open;
}

static inline void wplat_matcher_close(struct wplat_matcher *matcher, struct wplat_open_span *open,
				       const struct wplat_span_hit *hit, __u16 flags)
{
	wplat_matcher_report(matcher, open, hit->thread, hit->time, flags);
	wplat_matcher_remove(matcher, open);
}

/* Ids that never end would fill the table for good, so a full one gives up its entries in turn. */
static inline struct wplat_open_span *wplat_matcher_take(struct wplat_matcher *matcher)
{
	struct wplat_open_span *open;

	if (!matcher->free && matcher->touched < matcher->capacity)
		return &matcher->entries[matcher->touched++];
	if (!matcher->free) {
		matcher->victim = (matcher->victim + 1) & (matcher->capacity - 1);
		wplat_matcher_remove(matcher, &matcher->entries[matcher->victim]);
		matcher->lost++;
	}
	open = matcher->free;
	matcher->free = open->next;
	return open;
}

/* It falls as calls nest. Below a goroutine's top it is negative, and wraps. */
static inline __u64 wplat_span_position(const struct wplat_span_hit *hit)
{
	return hit->sp - hit->stack_top -
	       (hit->probe->flags & WPLAT_PROBE_RETURNED ? WPLAT_CALL_PUSHES : 0);
}

static inline void wplat_matcher_open(struct wplat_matcher *matcher,
				      const struct wplat_span_key *key,
				      const struct wplat_span_hit *hit, bool nested)
{
	struct wplat_open_span *open = wplat_matcher_take(matcher);
	struct wplat_open_span **bucket = wplat_matcher_bucket(matcher, key);
	const struct wplat_span_thread *thread = hit->thread;

	*open = (struct wplat_open_span){
		.next = *bucket,
		.key = *key,
		.position = wplat_span_position(hit),
		.began = hit->time,
		.times = wplat_span_clock_read(&thread->clock, hit->time),
		.thread = thread->key,
		.scope = thread->scope,
		.pid = thread->pid,
		.tid = thread->tid,
		.nested = nested,
		.in_kernel = hit->probe->role == WPLAT_PROBE_CALL,
	};
	*bucket = open;
	matcher->nr_shared += key->owner_type != WPLAT_OWNER_THREAD;
}

/* An end with no beginning. The span is taken to be as old as its thread's clock. */
static inline void wplat_matcher_report_unopened(struct wplat_matcher *matcher,
						 const struct wplat_span_key *key,
						 const struct wplat_span_hit *hit, __u16 flags)
{
	struct wplat_open_span open = {
		.key = *key,
		.began = hit->thread->clock.started,
		.thread = hit->thread->key,
	};

	wplat_matcher_report(matcher, &open, hit->thread, hit->time,
			     flags | WPLAT_SPAN_OPEN_AT_START);
}

/* What a hit finds among the open calls of its owner and kind. */
struct wplat_call_search {
	struct wplat_open_span *match;	/* the latest at its position */
	struct wplat_open_span *passed; /* the oldest that was passed */
	struct wplat_open_span *inside; /* the latest that encloses it */
	__u32 depth;			/* how many there are, if none matches */
};

/*
 * Without the top of a goroutine's stack, only the low bits of a position outlast a move, and they
 * give no order. Deep recursion repeats them, so they are trusted for an entry only against the
 * latest call, and not at all among calls that were too deep.
 */
static inline struct wplat_call_search wplat_matcher_search(struct wplat_matcher *matcher,
							    const struct wplat_span_key *key,
							    const struct wplat_span_hit *hit)
{
	bool ordered = key->owner_type != WPLAT_OWNER_GOROUTINE || hit->stack_top;
	bool may_have_moved = !ordered;
	__u64 position = wplat_span_position(hit);
	struct wplat_call_search found = { 0 };

	for (struct wplat_open_span *open = *wplat_matcher_bucket(matcher, key); open;
	     open = open->next) {
		if (!wplat_span_same_key(&open->key, key))
			continue;
		may_have_moved &= !open->too_deep;
		if ((open->position == position && hit->probe->role != WPLAT_PROBE_CALL) ||
		    (may_have_moved && (open->position - position) % WPLAT_GO_STACK_ALIGN == 0)) {
			found.match = open;
			break;
		}
		may_have_moved &= hit->probe->role != WPLAT_PROBE_ENTRY;
		open->passed |= ordered && open->position < position;
		if (open->passed)
			found.passed = open;
		else if (!found.inside)
			found.inside = open;
		found.depth++;
	}
	return found;
}

/* @outer is over, and so are the calls that were made within it. */
static inline void wplat_matcher_abandon_within(struct wplat_matcher *matcher,
						const struct wplat_open_span *outer,
						const struct wplat_span_hit *hit)
{
	struct wplat_open_span *open = *wplat_matcher_bucket(matcher, &outer->key), *next;

	for (; open != outer; open = next) {
		next = open->next;
		if (wplat_span_same_key(&open->key, &outer->key) &&
		    (open->passed || open->key.owner_type == WPLAT_OWNER_GOROUTINE))
			wplat_matcher_close(matcher, open, hit, WPLAT_SPAN_ABANDONED);
	}
}

static inline void wplat_matcher_enter(struct wplat_matcher *matcher,
				       const struct wplat_span_key *key,
				       const struct wplat_span_hit *hit)
{
	struct wplat_call_search found = wplat_matcher_search(matcher, key, hit);

	if (found.match && (hit->probe->flags & WPLAT_PROBE_LOOP))
		return;
	while (found.match) {
		wplat_matcher_abandon_within(matcher, found.match, hit);
		wplat_matcher_close(matcher, found.match, hit, WPLAT_SPAN_ABANDONED);
		found = wplat_matcher_search(matcher, key, hit);
	}
	/* The kernel bounds its own calls, and a return with no position must find its entry. */
	if (found.depth >= WPLAT_MAX_SPAN_DEPTH && hit->probe->role != WPLAT_PROBE_CALL) {
		if (!found.passed) {
			found.inside->too_deep++;
			matcher->lost++;
			return;
		}
		wplat_matcher_close(matcher, found.passed, hit, WPLAT_SPAN_ABANDONED);
	}
	wplat_matcher_open(matcher, key, hit, found.inside);
}

static inline void wplat_matcher_leave(struct wplat_matcher *matcher,
				       const struct wplat_span_key *key,
				       const struct wplat_span_hit *hit)
{
	__u16 flags = hit->probe->role == WPLAT_PROBE_TAIL_CALL ? WPLAT_SPAN_TAIL_CALL : 0;
	struct wplat_call_search found = wplat_matcher_search(matcher, key, hit);

	if (found.match) {
		/* A goroutine has one stack, so nothing that was called within this can return. */
		if (key->owner_type == WPLAT_OWNER_GOROUTINE)
			wplat_matcher_abandon_within(matcher, found.match, hit);
		wplat_matcher_close(matcher, found.match, hit, flags);
		return;
	}
	if (hit->probe->flags & WPLAT_PROBE_SHARED)
		return;
	/* One inside an open call began after that did, and has been counted as a loss. */
	if (!found.inside)
		wplat_matcher_report_unopened(matcher, key, hit, flags);
	else if (found.inside->too_deep)
		found.inside->too_deep--;
}

static inline void wplat_matcher_point(struct wplat_matcher *matcher,
				       const struct wplat_span_key *key,
				       const struct wplat_span_hit *hit)
{
	struct wplat_open_span *open = *wplat_matcher_bucket(matcher, key);
	bool begins = hit->probe->role == WPLAT_PROBE_BEGIN;
	bool first = !(hit->thread->kinds_seen & 1U << key->kind);

	hit->thread->kinds_seen |= 1U << key->kind;
	while (open && !wplat_span_same_key(&open->key, key))
		open = open->next;
	if (open)
		wplat_matcher_close(matcher, open, hit, begins ? WPLAT_SPAN_ABANDONED : 0);
	else if (!begins && (first || key->owner_type == WPLAT_OWNER_ID))
		wplat_matcher_report_unopened(matcher, key, hit, 0);
	if (begins)
		wplat_matcher_open(matcher, key, hit, false);
}

/* A thread's hits come in order, and with its clock set to running. */
static inline void wplat_matcher_hit(struct wplat_matcher *matcher, struct wplat_span_hit *hit)
{
	struct wplat_span_key key = wplat_span_hit_key(hit);

	hit->time = wplat_span_clock_bound(&hit->thread->clock, hit->time);
	switch (hit->probe->role) {
	case WPLAT_PROBE_ENTRY:
	case WPLAT_PROBE_CALL:
		wplat_matcher_enter(matcher, &key, hit);
		break;
	case WPLAT_PROBE_BEGIN:
	case WPLAT_PROBE_END:
		wplat_matcher_point(matcher, &key, hit);
		break;
	default:
		wplat_matcher_leave(matcher, &key, hit);
	}
}

static inline void wplat_matcher_cut(struct wplat_matcher *matcher, struct wplat_open_span *open,
				     const struct wplat_span_thread *thread, __u64 now, __u16 why)
{
	wplat_matcher_report(matcher, open, thread, now, open->passed ? WPLAT_SPAN_ABANDONED : why);
	wplat_matcher_remove(matcher, open);
}

enum wplat_span_ending {
	WPLAT_ENDING_EXIT,
	WPLAT_ENDING_EXEC, /* calls in the kernel go on */
	WPLAT_ENDING_STOP,
};

static inline __u16 wplat_span_ending_flag(enum wplat_span_ending ending)
{
	return ending == WPLAT_ENDING_STOP ? WPLAT_SPAN_OPEN_AT_STOP : WPLAT_SPAN_THREAD_ENDED;
}

/* Reports the spans that @thread owns. */
static inline void wplat_matcher_end_thread(struct wplat_matcher *matcher,
					    const struct wplat_span_thread *thread, __u64 now,
					    enum wplat_span_ending ending)
{
	struct wplat_span_key key = wplat_span_thread_key(thread);
	struct wplat_open_span *open = *wplat_matcher_bucket(matcher, &key), *next;

	now = wplat_span_clock_bound(&thread->clock, now);
	for (; open; open = next) {
		next = open->next;
		if (wplat_span_same_owner(&open->key, &key) &&
		    !(open->in_kernel && ending == WPLAT_ENDING_EXEC))
			wplat_matcher_cut(matcher, open, thread, now,
					  wplat_span_ending_flag(ending));
	}
}

/*
 * Reports the spans of a process's goroutines and ids, once its threads have been ended. With
 * WPLAT_EVERY_PROCESS it reports all that is left.
 */
static inline void wplat_matcher_end_process(struct wplat_matcher *matcher, __u32 process,
					     __u64 now, enum wplat_span_ending ending)
{
	bool all = process == WPLAT_EVERY_PROCESS;

	for (__u32 i = 0; i < matcher->touched && (all || matcher->nr_shared); i++) {
		struct wplat_open_span *open = &matcher->entries[i];

		if (open->key.owner_type == WPLAT_OWNER_NONE)
			continue;
		if (all ||
		    (open->key.process == process && open->key.owner_type != WPLAT_OWNER_THREAD))
			wplat_matcher_cut(matcher, open, NULL, now, wplat_span_ending_flag(ending));
	}
}

#endif
