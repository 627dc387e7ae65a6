// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/syscalls.h"
#include "capture/base/throttles.h"
#include "capture/recorder/waits.h"
#include "store/segment_name.h"

#define MAX_HELD (1U << 15)

/* What the latest stack at a site showed. */
union site {
	u64 packed;
	struct {
		u32 stack;
		u16 throttle;
		bool is_join;
	};
};

void waits_flush(struct waits *waits)
{
	vec_for_each(held, &waits->held) {
		if (held->futex.address)
			held->wait.object =
				futexes_object(&waits->futexes, &waits->objects, &held->futex,
					       spaces_get(waits->spaces, held->futex.pid));
		details_add_wait(waits->details, held->tid, &held->wait);
	}
	waits->held.count = 0;
	if (waits->holding.count)
		map_clear(&waits->holding);
}

static void add(struct waits *waits, const struct held_wait *held)
{
	*vec_push(&waits->held) = *held;
	if (held->futex.address &&
	    (waits->holding.count ||
	     !futexes_is_settled(&waits->futexes, &waits->objects, &held->futex)))
		map_set(&waits->holding, held->futex.pid, 1);
	if (!waits->holding.count || waits->held.count >= MAX_HELD)
		waits_flush(waits);
}

static u32 child_object(struct waits *waits, u32 tid)
{
	const struct known_thread *child = threads_find(&waits->threads, tid);
	const char *sort = child && child->pid != tid ? "thread" : "pid";
	auto_free char *name = child && *child->comm ?
				       xformat("%s %u (%s)", sort, tid, child->comm) :
				       xformat("%s %u", sort, tid);

	return wait_objects_named(&waits->objects, OBJECT_CHILD, child ? child->forked : 0, name);
}

/* A join waits for the kernel to clear a word that holds the thread's id. Returns that, or 0. */
static u32 joined_thread(struct waits *waits, const struct futex_wait *sleep,
			 struct futex_role role, u32 waker_tid)
{
	u32 expected = sleep->regs && sleep->shared ? syscall_arg(sleep->regs, 2) : 0;
	const struct known_thread *thread = threads_find(&waits->threads, expected);
	bool is_sibling = thread && thread->pid == sleep->pid;

	if (role.kind == OBJECT_CHILD)
		return is_sibling ? expected : waker_tid ?: expected;
	/* In a new PID namespace ids are small, and so are the values of most other futexes. */
	return role.kind == OBJECT_FUTEX && is_sibling && expected > 3 ? expected : 0;
}

static void describe_futex(struct waits *waits, const struct futex_wait *sleep,
			   struct held_wait *held)
{
	const struct known_thread *process = threads_find(&waits->threads, sleep->pid);
	struct futex_role role = futex_callers_judge(&waits->callers, sleep);
	u32 joined = joined_thread(waits, sleep, role, held->wait.waker_tid);

	if (joined)
		held->wait.object = child_object(waits, joined);
	if (joined || role.kind == OBJECT_CHILD)
		return;
	held->futex = futexes_locate(&waits->futexes, sleep, process ? process->parent_pid : 0);
	futexes_learn(&waits->futexes, &held->futex, role);
}

/* If the wait has a stack, that must be the latest to have been interned. */
static void describe_call(struct waits *waits, const struct wplat_record_sample *sample,
			  const struct wplat_call *call, const char *name, bool has_owner,
			  struct held_wait *held)
{
	struct wait *wait = &held->wait;
	struct futex_wait sleep = {
		.pid = sample->pid,
		.space = spaces_get(waits->spaces, sample->pid),
		.address = call->id,
		.shared = call->flags & WPLAT_CALL_SHARED,
		.has_owner = has_owner,
		.regs = sample_regs(sample),
		.callers = wait->stack ? &waits->stacks->user : NULL,
	};

	wait->syscall = wait_objects_syscall(&waits->objects, call);
	if (wait->object)
		return;
	if (call->flags & WPLAT_CALL_WRITES)
		wait->flags |= WAIT_TO_WRITE;
	if (call->object == WPLAT_OBJECT_FUTEX)
		describe_futex(waits, &sleep, held);
	else if (call->object != WPLAT_OBJECT_CHILD)
		wait->object = wait_objects_of_call(&waits->objects, call, name);
	else if (call->id)
		wait->object = child_object(waits, call->id);
	else
		wait->object =
			wait_objects_named(&waits->objects, OBJECT_CHILD, sample->pid, "any child");
}

static u32 throttle_object(struct waits *waits, u32 number)
{
	const struct throttle *throttle = number ? throttle_get(number) : NULL;

	return throttle ? wait_objects_named(&waits->objects, throttle->kind, 0, throttle->name) :
			  0;
}

/* A short sleep may have no stack. It gets the latest of its site, and what that one showed. */
static void describe(struct waits *waits, const struct wplat_record_wait *record,
		     struct held_wait *held)
{
	const struct wplat_record_sample *sample = &record->sample;
	const struct wplat_call *call = sample_call(&record->header, sample);
	u64 key = call && sample->header.time ? recent_key(sample->pid, sample->header.time) : 0;
	struct wait *wait = &held->wait;
	union site site = {};
	u32 throttle = 0;

	if (sample->nr_kernel)
		wait->stack = stacks_intern_wait(waits->stacks, sample,
						 spaces_get(waits->spaces, sample->pid), &throttle);
	else if (key)
		site.packed = recent_get(&waits->sites, key);
	wait->object = site.is_join && wait->waker_tid ?
			       child_object(waits, wait->waker_tid) :
			       throttle_object(waits, throttle ?: site.throttle);
	if (call)
		describe_call(waits, sample, call, call_name(&record->header, call), false, held);
	if (!wait->stack) {
		wait->stack = site.stack;
	} else if (key) {
		site.stack = wait->stack;
		site.throttle = throttle;
		site.is_join =
			call->object == WPLAT_OBJECT_FUTEX && !throttle && !held->futex.address;
		recent_set(&waits->sites, key, site.packed);
	}
}

static void set_holder(struct waits *waits, struct sleep *sleep,
		       const struct record_sleeper *record)
{
	const struct holder *holder =
		sleep->lock == OBJECT_RWLOCK ? &record->writer : &record->holder;

	if (sleep->lock && sleep->lock != OBJECT_MUTEX && sleep->lock != OBJECT_RWLOCK)
		return;
	sleep->wait.holder_tid = holder->tid;
	memcpy(sleep->holder, holder->comm, sizeof(sleep->holder));
	sleep->wait.holder = writer_string(waits->objects.writer, holder->comm);
}

static struct sleep *read_sleep(struct waits *waits, const struct record_sleeper *record)
{
	const struct wplat_record_sample *sample = &record->sample;
	const struct wplat_call *call = sample_call(&record->header, sample);
	const struct space *space = spaces_get(waits->spaces, sample->pid);
	struct held_wait held = { .wait.object = throttle_object(waits, record->throttle) };
	const char *name = call_name(&record->header, call);
	struct sleep *sleep = xnew(struct sleep);

	*sleep = (struct sleep){ .since = record->since,
				 .seen = record->header.time,
				 .ran_after = record->ran_after,
				 .cpu = sample->cpu,
				 .cgroup = xformat("%s", name + strlen(name) + 1) };
	if (sample->nr_regs && space)
		held.wait.stack = stacks_intern_sleeper(waits->stacks, sample, space);
	describe_call(waits, sample, call, name, record->holder.tid, &held);
	if (held.futex.address)
		held.wait.object =
			futexes_object(&waits->futexes, &waits->objects, &held.futex, space);
	if (call->object == WPLAT_OBJECT_FUTEX)
		sleep->lock = futexes_role(&waits->futexes, &held.futex).kind;
	sleep->wait = held.wait;
	return sleep;
}

void waits_take_sleeper(struct waits *waits, const struct record_sleeper *record)
{
	struct known_thread *thread = threads_find(&waits->threads, record->sample.tid);
	struct sleep *known = thread ? thread->sleep : NULL;

	if (record->header.flags & (SLEEPER_AWAKE | SLEEPER_AGAIN)) {
		if (known && record->header.flags & SLEEPER_AWAKE)
			known->over = record->header.time;
		else if (known && !known->over)
			set_holder(waits, known, record);
		return;
	}
	thread = threads_get(&waits->threads, record->sample.pid, record->sample.tid);
	/* It has run since it was read; or it left an earlier sleep only after the stop. */
	if (thread->resumed > record->since ||
	    (record->header.flags & SLEEPER_FINAL && thread->sleep && !thread->sleep->over &&
	     !waits->on_some_cpus))
		return;
	thread_forget_sleep(thread);
	thread_set_name(thread, record->comm, record->since);
	thread->sleep = read_sleep(waits, record);
	set_holder(waits, thread->sleep, record);
	if (waits->carried)
		thread->sleep->record =
			memcpy(xcalloc_array(record->header.size, 1), record, record->header.size);
}

/* The engine's own account comes first. */
static void fill_in(struct held_wait *held, const struct wait *seen, bool has_user_stack)
{
	struct wait *wait = &held->wait;

	if (!has_user_stack)
		wait->stack = seen->stack ?: wait->stack;
	wait->syscall = wait->syscall ?: seen->syscall;
	wait->holder_tid = seen->holder_tid;
	wait->holder = seen->holder;
	if (wait->object || held->futex.address)
		return;
	wait->object = seen->object;
	wait->flags |= seen->flags;
}

static void end_sleep(struct waits *waits, const struct wplat_record_sample *sample,
		      struct held_wait *held)
{
	struct known_thread *thread = threads_get(&waits->threads, sample->pid, sample->tid);
	const struct sleep *sleep = thread->sleep;
	struct wait *wait = &held->wait;
	bool slept = wait->reason != WPLAT_REASON_RUNNABLE;
	bool was_seen =
		slept && sleep && wait->left <= sleep->since && sleep->seen <= wait->resumed;

	if (wait->resumed < thread->resumed)
		return;
	if (was_seen)
		fill_in(held, &sleep->wait, sample->stack_bytes || sample->nr_user > 1);
	if (slept && thread->present && wait->left < thread->resumed && !thread->sampled &&
	    (!waits->on_some_cpus || (was_seen && !sleep->ran_after)))
		wait->flags |= WAIT_BEGAN_BEFORE;
	if (thread->resumed && wait->left >= thread->resumed)
		thread->ran_ns += wait->left - thread->resumed;
	else if (thread->accounts.count || (thread->resumed && !thread->present))
		thread->ran_unseen = true;
	thread->present = false;
	thread->resumed = wait->resumed;
	if (sleep && sleep->since < wait->resumed)
		thread_forget_sleep(thread);
}

void waits_take(struct waits *waits, const struct wplat_record_wait *record)
{
	const struct wplat_record_sample *sample = &record->sample;
	const struct wplat_stamp *stamps = (const void *)(sample + 1);
	char waker[WPLAT_COMM_LEN + 1] = {};
	struct held_wait held = { .wait = {
					  .left = record->left,
					  .ready = record->ready,
					  .resumed = record->resumed,
					  .reason = record->reason,
					  .waker_tid = record->waker_tid,
				  } };

	held.tid = sample->tid;
	if (record->header.flags & RECORD_WAIT_UNFINISHED)
		held.wait.flags = WAIT_UNFINISHED;
	memcpy(waker, record->waker_comm, WPLAT_COMM_LEN);
	held.wait.waker = writer_string(waits->objects.writer, waker);
	describe(waits, record, &held);
	end_sleep(waits, sample, &held);
	for (u32 i = 0; i < sample->nr_stamps; i++) {
		held.wait.account = stamps[i].account;
		held.wait.gap_ns = stamps[i].wall_ns;
		held.wait.flags &= ~WAIT_GAP_CUT;
		if (waits->carried)
			carried_accounts_cut_gap(waits->carried, &held.wait);
		add(waits, &held);
	}
}

u32 waits_syscall_of(struct waits *waits, const struct wplat_record_sample *sample)
{
	const struct wplat_call *call = sample_call(&sample->header, sample);

	return call ? wait_objects_syscall(&waits->objects, call) : 0;
}

void waits_end_program(struct waits *waits, u32 pid)
{
	if (map_get(&waits->holding, pid))
		waits_flush(waits);
	futexes_end_program(&waits->futexes, pid);
}

void waits_checkpoint(struct waits *waits, u64 time)
{
	waits_flush(waits);
	futexes_sweep(&waits->futexes);
	threads_sweep(&waits->threads, time);
}

void waits_rotate(struct waits *waits, struct writer *writer)
{
	waits_flush(waits);
	recent_deinit(&waits->sites);
	wait_objects_deinit(&waits->objects);
	waits->objects = (struct wait_objects){ .writer = writer, .with_keys = waits->carried };
}

void waits_carry_sleeps(struct waits *waits)
{
	map_for_each(slot, &waits->threads.by_tid) {
		struct sleep *sleep = ((struct known_thread *)map_slot_pointer(slot))->sleep;
		auto_free struct sleep *again = sleep ? read_sleep(waits, sleep->record) : NULL;

		if (!again)
			continue;
		again->wait.holder_tid = sleep->wait.holder_tid;
		again->wait.holder = writer_string(waits->objects.writer, sleep->holder);
		sleep->wait = again->wait;
		free(again->cgroup);
	}
}

void waits_deinit(struct waits *waits)
{
	recent_deinit(&waits->sites);
	wait_objects_deinit(&waits->objects);
	threads_deinit(&waits->threads);
	futex_callers_deinit(&waits->callers);
	futexes_deinit(&waits->futexes);
	vec_deinit(&waits->held);
	map_deinit(&waits->holding);
}
