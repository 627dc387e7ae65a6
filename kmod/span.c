// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <wplat/spans.h>

#include "compat/arch.h"
#include "goroutine.h"
#include "recording.h"
#include "span.h"

#define SHARD_BITS 6
#define NR_SHARDS (1 << SHARD_BITS)
#define SHARD_CAPACITY (WPLAT_MAX_OPEN_SPANS / NR_SHARDS)
#define NO_SCOPE U32_MAX

/* The open spans are divided by their owners, so that CPUs seldom meet at a lock. */
struct shard {
	raw_spinlock_t lock; /* no other is taken under it */
	struct wplat_recording *rec;
	struct wplat_matcher matcher;
	struct wplat_open_span *buckets[SHARD_CAPACITY];
	struct wplat_open_span entries[SHARD_CAPACITY];
} ____cacheline_aligned;

struct wplat_spans {
	bool running;
	struct shard shards[NR_SHARDS];
};

/* Set while this CPU is in any recording's shard, where a kprobe must not enter another. */
static DEFINE_PER_CPU(bool, matching);

/* Like a sample, it leaves the last quarter of the ring to the records of tasks. */
static void write_record(struct wplat_matcher *matcher, const struct wplat_record_span *record)
{
	struct wplat_recording *rec = container_of(matcher, struct shard, matcher)->rec;
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	if (record->scope == NO_SCOPE)
		return;
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) < sizeof(*record)) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_SPAN);
		return;
	}
	memcpy(wplat_ring_cursor(&cpu->ring.writer), record, sizeof(*record));
	wplat_cpu_commit(cpu, sizeof(*record));
}

size_t wplat_spans_bytes(void)
{
	return sizeof(struct wplat_spans);
}

size_t wplat_spans_bytes_per_thread(void)
{
	return sizeof(struct wplat_span_thread);
}

int wplat_spans_create(struct wplat_recording *rec)
{
	struct wplat_spans *spans = kvmalloc(sizeof(*spans), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!spans)
		return -ENOMEM;
	spans->running = false;
	for (struct shard *shard = spans->shards; shard < spans->shards + NR_SHARDS; shard++) {
		raw_spin_lock_init(&shard->lock);
		shard->rec = rec;
		memset(shard->buckets, 0, sizeof(shard->buckets));
		shard->matcher = (struct wplat_matcher){
			.entries = shard->entries,
			.buckets = shard->buckets,
			.capacity = SHARD_CAPACITY,
			.report = write_record,
		};
	}
	rec->spans = spans;
	return 0;
}

/* Also undoes a failed or absent wplat_spans_create(). */
void wplat_spans_destroy(struct wplat_recording *rec)
{
	kvfree(rec->spans);
	rec->spans = NULL;
}

static struct shard *shard_of(struct wplat_recording *rec, struct wplat_span_key key)
{
	return &rec->spans->shards[wplat_span_hash(&key) >> (32 - SHARD_BITS)];
}

/* Needs interrupts off. */
static void shard_enter(struct shard *shard) __acquires(&shard->lock)
{
	__this_cpu_write(matching, true);
	wplat_cpu_enter(this_cpu_ptr(shard->rec->cpus));
	raw_spin_lock(&shard->lock);
}

static void shard_leave(struct shard *shard) __releases(&shard->lock)
{
	if (unlikely(shard->matcher.lost)) {
		this_cpu_add(shard->rec->cpus->losses[WPLAT_LOSS_SPAN], shard->matcher.lost);
		shard->matcher.lost = 0;
	}
	raw_spin_unlock(&shard->lock);
	wplat_cpu_leave(this_cpu_ptr(shard->rec->cpus));
	__this_cpu_write(matching, false);
}

static bool is_running(struct wplat_recording *rec)
{
	/* Pairs with wplat_spans_start(). */
	return smp_load_acquire(&rec->spans->running);
}

/* NULL if @task has no entry, or if the recording is not running. Needs interrupts off. */
static struct wplat_thread *find_thread(struct wplat_recording *rec, struct task_struct *task)
{
	if (!wplat_tgid_filter_has(&rec->tgid_filter, task) || !is_running(rec))
		return NULL;
	return wplat_thread_find(&rec->threads, task);
}

/* While the recording runs, only the CPU that the thread is on touches it, with interrupts off. */
static struct wplat_span_thread *span_thread_of(struct wplat_recording *rec,
						struct wplat_thread *thread)
{
	return wplat_thread_extra(&rec->threads, thread);
}

/* A thread that is first seen running has been doing so since its account was opened. */
static noinline void start_clock(struct wplat_recording *rec, struct wplat_thread *thread,
				 enum wplat_span_state state)
{
	struct wplat_span_thread *span_thread = span_thread_of(rec, thread);
	struct task_struct *task = thread->task;
	u64 since = task->start_time;

	if (state == WPLAT_SPAN_RUNNING)
		since = (thread->accounts ? thread->accounts->opened : 0) ?: wplat_now();
	*span_thread = (struct wplat_span_thread){
		.key = (unsigned long)task,
		.process = task->tgid,
		.scope = NO_SCOPE,
		.pid = task_tgid_nr_ns(task, rec->pid_ns),
		.tid = task_pid_nr_ns(task, rec->pid_ns),
	};
	wplat_span_clock_init(&span_thread->clock, state, max(since, rec->began));
	thread->clocked = true;
}

/* @state is what it has been doing, should this be the first sight of it. */
static struct wplat_span_thread *clocked(struct wplat_recording *rec, struct wplat_thread *thread,
					 enum wplat_span_state state)
{
	if (unlikely(!thread->clocked))
		start_clock(rec, thread, state);
	return span_thread_of(rec, thread);
}

/* The wake-up probe has noted when. One that came before the thread left its CPU means at once. */
static void note_wake(struct wplat_span_clock *clock, const struct wplat_thread *thread, u64 now)
{
	if (clock->state == WPLAT_SPAN_BLOCKED)
		wplat_span_clock_set(clock, WPLAT_SPAN_RUNNABLE,
				     min(READ_ONCE(thread->offcpu.ready), now));
}

/* A sched_switch probe. It must run before wplat_switch_probe(), which clears that note. */
void wplat_spans_switch(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state)
{
	struct wplat_recording *rec = data;
	struct wplat_thread *out = find_thread(rec, prev), *in = find_thread(rec, next);
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);
	bool blocks = !preempt && prev_state != TASK_RUNNING;
	struct wplat_span_clock *clock;
	u64 now;

	if (!out && !in)
		return;
	wplat_cpu_enter(cpu);
	now = wplat_now();
	if (out) {
		clock = &clocked(rec, out, WPLAT_SPAN_RUNNING)->clock;
		wplat_span_clock_set(clock, blocks ? WPLAT_SPAN_BLOCKED : WPLAT_SPAN_RUNNABLE, now);
	}
	if (in) {
		clock = &clocked(rec, in, WPLAT_SPAN_BLOCKED)->clock;
		note_wake(clock, in, now);
		wplat_span_clock_set(clock, WPLAT_SPAN_RUNNING, now);
	}
	wplat_cpu_leave(cpu);
}

/* A thread has several accounts only when cgroups are named, and cgroup i is then scope i. */
static u32 innermost_scope(struct wplat_recording *rec)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);
	struct cgroup *const *cgroups = rec->target.cgroups;
	u32 id;

	if (!cpu->curr || cpu->task != current)
		return NO_SCOPE;
	id = cpu->curr->scope->id;
	for (struct wplat_account *account = cpu->curr->next; account; account = account->next)
		if (cgroups[account->scope->id]->level > cgroups[id]->level)
			id = account->scope->id;
	return id;
}

/* Returns false if the memory that it needs is not resident. */
static bool read_owner(struct wplat_span_hit *hit, struct pt_regs *regs)
{
	const struct wplat_probe *probe = hit->probe;
	u64 values[WPLAT_ARCH_NR_REGS];

	if (!(probe->flags & WPLAT_PROBE_ID)) {
		hit->id = wplat_arch_goroutine(regs);
		hit->stack_top = wplat_goroutine_stack_top(hit->id);
		return hit->stack_top;
	}
	wplat_arch_user_regs(regs, values);
	hit->id = values[probe->id_register];
	if ((probe->flags & WPLAT_PROBE_ID_MEMORY) &&
	    !wplat_arch_read_user(&hit->id, hit->id + probe->id_offset, probe->id_bytes))
		return false;
	hit->id &= GENMASK_ULL(BITS_PER_BYTE * probe->id_bytes - 1, 0);
	return true;
}

static void match(struct wplat_recording *rec, struct wplat_span_hit *hit, struct pt_regs *regs)
{
	struct shard *shard;

	if ((hit->probe->flags & (WPLAT_PROBE_ID | WPLAT_PROBE_GO)) && !read_owner(hit, regs)) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_SPAN);
		return;
	}
	shard = shard_of(rec, wplat_span_hit_key(hit));
	shard_enter(shard);
	wplat_matcher_hit(&shard->matcher, hit);
	shard_leave(shard);
}

static bool begins_span(const struct wplat_probe *probe)
{
	return probe->role == WPLAT_PROBE_ENTRY || probe->role == WPLAT_PROBE_CALL ||
	       probe->role == WPLAT_PROBE_BEGIN;
}

/*
 * A thread that has left the target, or is on a CPU that is not recorded, still has its hits
 * matched, so that it leaves nothing open. Only the records are left out.
 */
static bool hit_current(struct wplat_recording *rec, const struct wplat_probe *probes,
			unsigned int count, struct pt_regs *regs)
{
	struct wplat_thread *thread = find_thread(rec, current);
	u32 scope = innermost_scope(rec);
	struct wplat_span_thread *span_thread;
	u64 now;

	if (!thread) {
		if (scope != NO_SCOPE && is_running(rec) && begins_span(probes))
			wplat_recording_count_loss(rec, WPLAT_LOSS_SPAN);
		return false;
	}
	span_thread = clocked(rec, thread, WPLAT_SPAN_RUNNING);
	span_thread->scope = scope;
	now = wplat_now();
	for (unsigned int i = 0; i < count; i++) {
		struct wplat_span_hit hit = {
			.probe = &probes[i],
			.thread = span_thread,
			.time = now,
			.sp = user_mode(regs) ? user_stack_pointer(regs) : 0,
		};

		match(rec, &hit, regs);
	}
	return true;
}

/*
 * The current task has come to the place of @probes. Returns whether that was noted. A kprobe can
 * fire anywhere, and is turned away from the module's own work and from a task past its exit.
 */
bool wplat_spans_hit(struct wplat_recording *rec, const struct wplat_probe *probes,
		     unsigned int count, struct pt_regs *regs)
{
	unsigned long irq;
	bool noted;

	if (!wplat_tgid_filter_has(&rec->tgid_filter, current) || in_nmi() ||
	    (current->flags & PF_EXITING))
		return false;
	local_irq_save(irq);
	noted = !__this_cpu_read(matching) && !__this_cpu_read(rec->cpus->busy) &&
		hit_current(rec, probes, count, regs);
	local_irq_restore(irq);
	return noted;
}

static void end_thread(struct wplat_recording *rec, struct wplat_span_thread *span_thread, u64 now,
		       enum wplat_span_ending ending)
{
	struct shard *shard = shard_of(rec, wplat_span_thread_key(span_thread));

	shard_enter(shard);
	wplat_matcher_end_thread(&shard->matcher, span_thread, now, ending);
	shard_leave(shard);
}

static void end_process(struct shard *shard, u32 process, u64 now, enum wplat_span_ending ending)
{
	shard_enter(shard);
	wplat_matcher_end_process(&shard->matcher, process, now, ending);
	shard_leave(shard);
}

static void end_current(struct wplat_recording *rec, enum wplat_span_ending ending, bool last)
{
	struct wplat_thread *thread = find_thread(rec, current);
	struct wplat_span_thread *span_thread;
	u64 now;

	if (!thread)
		return;
	span_thread = clocked(rec, thread, WPLAT_SPAN_RUNNING);
	now = wplat_now();
	end_thread(rec, span_thread, now, ending);
	/* The process has no other thread that could be adding to a shard that looks empty. */
	for (int i = 0; last && i < NR_SHARDS; i++)
		if (READ_ONCE(rec->spans->shards[i].matcher.nr_shared))
			end_process(&rec->spans->shards[i], current->tgid, now, ending);
	/* An exec gives a thread its leader's id. */
	span_thread->tid = task_pid_nr_ns(current, rec->pid_ns);
}

void wplat_spans_exec(struct wplat_recording *rec)
{
	end_current(rec, WPLAT_ENDING_EXEC, true);
}

void wplat_spans_exit(struct wplat_recording *rec)
{
	end_current(rec, WPLAT_ENDING_EXIT, !atomic_read(&current->signal->live));
}

void wplat_spans_start(struct wplat_recording *rec)
{
	/* Pairs with is_running(): a clock that starts sees rec->began. */
	smp_store_release(&rec->spans->running, true);
}

/* Reports the spans that are still open. */
void wplat_spans_stop(struct wplat_recording *rec)
{
	struct wplat_thread *thread;
	u64 now;

	WRITE_ONCE(rec->spans->running, false);
	/* Probes test that and do their work with interrupts off, so the clocks are now ours. */
	kick_all_cpus_sync();
	now = wplat_now();
	/* An entry can be reused meanwhile. The last pass finds whatever its thread left open. */
	for (u32 i = 0; (thread = wplat_pool_at(&rec->threads.pool, i)); i++) {
		struct wplat_span_thread *span_thread = span_thread_of(rec, thread);

		if (!READ_ONCE(thread->task) || !READ_ONCE(thread->clocked))
			continue;
		if (READ_ONCE(thread->offcpu.ready))
			note_wake(&span_thread->clock, thread, now);
		local_irq_disable();
		end_thread(rec, span_thread, now, WPLAT_ENDING_STOP);
		local_irq_enable();
		cond_resched();
	}
	for (int i = 0; i < NR_SHARDS; i++) {
		local_irq_disable();
		end_process(&rec->spans->shards[i], WPLAT_EVERY_PROCESS, now, WPLAT_ENDING_STOP);
		local_irq_enable();
	}
}
