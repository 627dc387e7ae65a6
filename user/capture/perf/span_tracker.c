// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/spans.h>

#include "capture/perf/sample.h"
#include "capture/perf/span_tracker.h"

enum fate {
	FATE_REPORT,
	FATE_LOSE,
	FATE_IGNORE, /* it ended outside the target */
};

struct span_tracker {
	struct wplat_matcher matcher;
	struct sched_tracker *sched;
	enum fate fate;	  /* of the spans that end now */
	u32 kernel_kinds; /* a bit for each that the kernel's return probe ends */
	u64 blind_until;  /* when the latest loss of hits ends */
	u64 cleared;	  /* when open spans were last given up because of a loss, or 0 */
	u64 lost_hits;	  /* not yet reported, like the matcher's count */
};

static void report(struct wplat_matcher *matcher, const struct wplat_record_span *record)
{
	struct span_tracker *tracker = container_of(matcher, struct span_tracker, matcher);
	u16 flags = record->header.flags;

	if (tracker->fate == FATE_IGNORE)
		return;
	/* Its beginning was lost, and has been counted. */
	if (flags & WPLAT_SPAN_OPEN_AT_START && tracker->cleared)
		return;
	/* A kernel function always returns, but its return probe may have found no room. */
	if (tracker->fate == FATE_LOSE ||
	    (flags & WPLAT_SPAN_ABANDONED && tracker->kernel_kinds & 1U << record->span))
		matcher->lost++;
	else
		bytes_append(tracker->sched->batch, record, sizeof(*record));
}

struct span_tracker *span_tracker_create(struct sched_tracker *sched)
{
	struct span_tracker *tracker = xnew(struct span_tracker);

	tracker->sched = sched;
	tracker->matcher = (struct wplat_matcher){
		.entries = xcalloc_array(WPLAT_MAX_OPEN_SPANS, sizeof(struct wplat_open_span)),
		.buckets = xcalloc_array(WPLAT_MAX_OPEN_SPANS, sizeof(void *)),
		.capacity = WPLAT_MAX_OPEN_SPANS,
		.report = report,
	};
	return tracker;
}

void span_tracker_destroy(struct span_tracker *tracker)
{
	if (!tracker)
		return;
	free(tracker->matcher.entries);
	free(tracker->matcher.buckets);
	free(tracker);
}

/* An open span might be matched with the end of a later one, or have the wrong times. */
static void give_up_open_spans(struct span_tracker *tracker, u64 time)
{
	tracker->fate = FATE_LOSE;
	wplat_matcher_end_process(&tracker->matcher, WPLAT_EVERY_PROCESS, time, WPLAT_ENDING_STOP);
	tracker->matcher.free = NULL;
	tracker->matcher.touched = 0;
	tracker->cleared = MAX(tracker->cleared, time);
}

/* Whether hits and switches are all being seen. If not, or not since last asked, none is open. */
static bool check_losses(struct span_tracker *tracker, u64 time)
{
	const struct sched_tracker *sched = tracker->sched;
	bool blind = sched->lossy_cpus.count || time <= tracker->blind_until;

	if (blind || sched->loss_ended > MAX(tracker->cleared, sched->ledgers.began))
		give_up_open_spans(tracker, time);
	return !blind;
}

void span_tracker_begin_loss(struct span_tracker *tracker, u64 until)
{
	tracker->blind_until = MAX(tracker->blind_until, until);
	give_up_open_spans(tracker, 1);
}

void span_tracker_count_lost_hits(struct span_tracker *tracker, u64 count)
{
	tracker->lost_hits += count;
}

static u32 innermost_scope(const struct sched_tracker *sched, const struct thread *thread)
{
	const struct user_account *inner = thread->accounts;
	const struct cgroup *cgroups = sched->target->cgroups.at;

	/* A thread has several accounts only in cgroups that are named, and those are in order. */
	for (const struct user_account *other = inner->next; other; other = other->next)
		if (cgroup_contains(&cgroups[inner->scope->id], cgroups[other->scope->id].name))
			inner = other;
	return inner->scope->id;
}

static void start_clock(struct span_tracker *tracker, struct thread *thread,
			enum wplat_span_state state, u64 since)
{
	thread->spans = xnew(struct wplat_span_thread);
	thread->spans->key = thread->spans->tid = thread->tid;
	thread->spans->process = thread->spans->pid = thread->process->pid;
	wplat_span_clock_init(&thread->spans->clock, state,
			      MAX(since, tracker->sched->ledgers.began));
}

/* The clock learns that its thread has left a CPU only when it is next needed. */
static void note_absence(struct thread *thread, u64 ready)
{
	if (ready > thread->left)
		wplat_span_clock_set(&thread->spans->clock, WPLAT_SPAN_BLOCKED, thread->left);
	if (ready != ~0ULL)
		wplat_span_clock_set(&thread->spans->clock, WPLAT_SPAN_RUNNABLE, ready);
}

void span_tracker_resume(struct span_tracker *tracker, struct thread *thread, u64 ready, u64 time)
{
	if (!tracker || !tracker->sched->ledgers.began || thread->exited)
		return;
	if (!thread->spans && thread->accounts)
		start_clock(tracker, thread, WPLAT_SPAN_BLOCKED, thread->left);
	if (!thread->spans)
		return;
	note_absence(thread, ready);
	wplat_span_clock_set(&thread->spans->clock, WPLAT_SPAN_RUNNING, time);
}

/* Brings the thread's clock and scope up to date, for spans that may end now. */
static void prepare(struct span_tracker *tracker, struct thread *thread)
{
	u64 woken = thread->wakeup.time > thread->left ? thread->wakeup.time : ~0ULL;

	if (!thread->running)
		note_absence(thread, thread->preempted ? thread->left : woken);
	if (thread->accounts)
		thread->spans->scope = innermost_scope(tracker->sched, thread);
	tracker->fate = thread->accounts || !thread->placed ? FATE_REPORT : FATE_IGNORE;
}

/* Returns false if it lies outside the copy of the stack. */
static bool read_id(const struct wplat_probe *probe, const struct perf_record *record, u64 *id)
{
	u64 value = perf_sample_reg(record, probe->id_register);
	struct cursor memory = cursor_over(&value, sizeof(value));

	if (probe->flags & WPLAT_PROBE_ID_MEMORY) {
		memory = record->user_stack;
		cursor_take(&memory,
			    value + probe->id_offset - perf_sample_reg(record, ARCH_REG_SP));
	}
	cursor_copy(&memory, id, MIN(probe->id_bytes, sizeof(*id)));
	return !memory.failed;
}

/* A call that is still open at the position of a new one has returned unseen. */
static void end_missed_call(struct span_tracker *tracker, struct wplat_span_hit hit)
{
	enum fate fate = tracker->fate;

	tracker->kernel_kinds |= 1U << hit.probe->span;
	hit.probe = &(struct wplat_probe){ .span = hit.probe->span,
					   .role = WPLAT_PROBE_RETURN,
					   .flags = WPLAT_PROBE_SHARED };
	tracker->fate = FATE_LOSE;
	wplat_matcher_hit(&tracker->matcher, &hit);
	tracker->fate = fate;
}

static bool begins_span(const struct wplat_probe *probe)
{
	return probe->role == WPLAT_PROBE_ENTRY || probe->role == WPLAT_PROBE_CALL ||
	       probe->role == WPLAT_PROBE_BEGIN;
}

static void fire(struct span_tracker *tracker, const struct wplat_probe *probe,
		 const struct perf_record *record, struct thread *thread)
{
	struct wplat_span_hit hit = { .probe = probe,
				      .thread = thread->spans,
				      .time = record->time,
				      .sp = perf_sample_reg(record, ARCH_REG_SP) };

	if (probe->flags & WPLAT_PROBE_ID && !read_id(probe, record, &hit.id)) {
		tracker->lost_hits++;
		return;
	}
	if ((probe->flags & (WPLAT_PROBE_ID | WPLAT_PROBE_GO)) == WPLAT_PROBE_GO)
		hit.id = perf_sample_reg(record, GOROUTINE_REG);
	if (probe->role == WPLAT_PROBE_CALL)
		end_missed_call(tracker, hit);
	wplat_matcher_hit(&tracker->matcher, &hit);
}

static bool is_chosen(const struct target *target, u32 cpu)
{
	vec_for_each(chosen, &target->cpus)
		if (*chosen == cpu)
			return true;
	return !target->cpus.count;
}

bool span_tracker_hit(struct span_tracker *tracker, const struct probe_place *place,
		      const struct perf_record *hit)
{
	struct thread *thread = map_get_pointer(&tracker->sched->table.threads, hit->tid);
	bool chosen = is_chosen(tracker->sched->target, hit->cpu), seen_to_run;

	if (!thread || thread->process->pid != hit->pid || thread->exited)
		return false;
	seen_to_run = thread->spans || thread->accounts;
	if (!seen_to_run && !sched_tracker_is_member(tracker->sched, thread))
		return false;
	if (!check_losses(tracker, hit->time) || !seen_to_run) {
		vec_for_each(probe, &place->probes)
			tracker->matcher.lost += chosen && begins_span(probe);
		return true;
	}
	if (!thread->spans)
		start_clock(tracker, thread, WPLAT_SPAN_RUNNING, thread->left);
	prepare(tracker, thread);
	if (!chosen)
		tracker->fate = FATE_IGNORE;
	vec_for_each(probe, &place->probes)
		fire(tracker, probe, hit, thread);
	return true;
}

static void end_spans(struct span_tracker *tracker, struct thread *thread, u64 time,
		      enum wplat_span_ending ending)
{
	check_losses(tracker, time);
	if (thread->spans) {
		prepare(tracker, thread);
		wplat_matcher_end_thread(&tracker->matcher, thread->spans, time, ending);
	}
	tracker->fate = FATE_REPORT;
}

void span_tracker_exec(struct span_tracker *tracker, struct thread *thread, u64 time)
{
	if (!tracker)
		return;
	end_spans(tracker, thread, time, WPLAT_ENDING_EXEC);
	wplat_matcher_end_process(&tracker->matcher, thread->process->pid, time, WPLAT_ENDING_EXEC);
}

void span_tracker_end_thread(struct span_tracker *tracker, struct thread *thread, u64 time)
{
	if (!tracker || !thread->spans)
		return;
	end_spans(tracker, thread, time, WPLAT_ENDING_EXIT);
	free(thread->spans);
	thread->spans = NULL;
	if (!thread->process->nr_live)
		wplat_matcher_end_process(&tracker->matcher, thread->process->pid, time,
					  WPLAT_ENDING_EXIT);
}

void span_tracker_checkpoint(struct span_tracker *tracker, u64 time, bool final)
{
	u64 lost;

	if (!tracker)
		return;
	if (final) {
		map_for_each(slot, &tracker->sched->table.threads)
			end_spans(tracker, map_slot_pointer(slot), time, WPLAT_ENDING_STOP);
		wplat_matcher_end_process(&tracker->matcher, WPLAT_EVERY_PROCESS, time,
					  WPLAT_ENDING_STOP);
	}
	/* Most spans are two hits. */
	lost = tracker->matcher.lost + howmany(tracker->lost_hits, 2);
	tracker->matcher.lost = tracker->lost_hits = 0;
	if (lost)
		batch_add_loss(tracker->sched->batch, LOSS_SPAN, lost);
}
