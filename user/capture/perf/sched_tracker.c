// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/perf/records.h"
#include "capture/base/cgroup_names.h"
#include "capture/perf/sched_tracker.h"
#include "capture/perf/sched_waits.h"
#include "capture/perf/span_tracker.h"

/* Cgroups are known here by name. These ids are far from any that the kernel gives out. */
#define CGROUP_ID(index) (CGROUP_ID_MADE_UP | (index))
/* How long a thread is remembered after its exit record, since it runs on a little. */
#define KEEP_EXITED_NS (2 * NS_PER_S)

void sched_tracker_init(struct sched_tracker *tracker, const struct target *target, bool live,
			u32 max_running)
{
	*tracker = (struct sched_tracker){
		.target = target,
		.recorder = live ? (u32)getpid() : PERF_NO_TASK,
		.ledgers.max_running = max_running,
	};
	thread_table_init(&tracker->table, live);
	for (size_t i = 0; i < (target->split ? 1 : MAX(target->cgroups.count, 1)); i++)
		tracker->named[i] = user_ledgers_add_scope(&tracker->ledgers, 0, 0);
}

void sched_tracker_deinit(struct sched_tracker *tracker)
{
	thread_table_deinit(&tracker->table);
	span_tracker_destroy(tracker->spans);
	switch_samples_deinit(&tracker->switch_samples);
	user_ledgers_deinit(&tracker->ledgers);
	map_deinit(&tracker->cgroup_scopes);
	map_deinit(&tracker->current);
	map_deinit(&tracker->lossy_cpus);
}

static bool is_in(const struct sched_tracker *tracker, const struct cgroup *cgroup,
		  const struct thread *thread)
{
	return thread->cgroup &&
	       cgroup_contains(cgroup, interner_get(&tracker->table.cgroups, thread->cgroup));
}

bool sched_tracker_is_member(struct sched_tracker *tracker, const struct thread *thread)
{
	const struct target *target = tracker->target;

	if (thread->process->pid == tracker->recorder ||
	    (target->by_user && thread->uid != target->uid))
		return false;
	vec_for_each(cgroup, &target->cgroups)
		if (is_in(tracker, cgroup, thread))
			return true;
	vec_for_each(tid, &target->tids)
		if (*tid == thread->tid)
			return true;
	return target->machine || tracker->all_followed || thread->process->followed;
}

/* The recorder is told the name of each cgroup before the first use of its id. */
static u64 cgroup_id(struct sched_tracker *tracker, u32 index)
{
	for (; tracker->nr_cgroups_announced <= index; tracker->nr_cgroups_announced++) {
		const char *name =
			interner_get(&tracker->table.cgroups, tracker->nr_cgroups_announced);
		struct wplat_record_cgroup *record = batch_add(
			tracker->batch, WPLAT_RECORD_CGROUP, 0, sizeof(*record) + strlen(name) + 1);

		record->id = CGROUP_ID(tracker->nr_cgroups_announced);
		memcpy(record + 1, name, strlen(name));
	}
	return CGROUP_ID(index);
}

static u32 split_cgroup(struct sched_tracker *tracker, const struct thread *thread)
{
	auto_free char *name = xformat("%s", interner_get(&tracker->table.cgroups, thread->cgroup));
	size_t end = 0;

	if (!tracker->target->split_depth || !strcmp(name, "/"))
		return thread->cgroup;
	vec_for_each(cgroup, &tracker->target->cgroups)
		if (is_in(tracker, cgroup, thread) && strcmp(cgroup->name, "/") != 0)
			end = MAX(end, strlen(cgroup->name));
	for (u32 level = 0; level < tracker->target->split_depth && name[end]; level++)
		end += 1 + strcspn(name + end + 1, "/");
	return interner_add(&tracker->table.cgroups, name, end, NULL);
}

static struct user_scope *split_scope(struct sched_tracker *tracker, const struct thread *thread)
{
	struct process *process = thread->process;
	u32 cgroup;

	if (tracker->target->split == WPLAT_SPLIT_PROCESS) {
		if (!process->scope && process->nr_live)
			process->scope = user_ledgers_add_scope(&tracker->ledgers, process->pid,
								process->born);
		return process->scope;
	}
	cgroup = split_cgroup(tracker, thread);
	if (!map_get(&tracker->cgroup_scopes, cgroup))
		map_set_pointer(
			&tracker->cgroup_scopes, cgroup,
			user_ledgers_add_scope(&tracker->ledgers, cgroup_id(tracker, cgroup), 0));
	return map_get_pointer(&tracker->cgroup_scopes, cgroup);
}

static void open_account(struct sched_tracker *tracker, u64 time, struct thread *thread,
			 struct user_scope *scope)
{
	struct wplat_record_account label = {
		.header.time = time,
		.cgroup_id = cgroup_id(tracker, thread->cgroup),
		.pid = thread->process->pid,
		.tid = thread->tid,
		.cpu = thread->cpu == PERF_NO_CPU ? 0 : thread->cpu,
	};
	struct user_account *account;

	if (!scope)
		return;
	memcpy(label.comm, thread->comm, sizeof(label.comm));
	account = user_ledgers_open_account(&tracker->ledgers, scope, &label);
	account->next = thread->accounts;
	thread->accounts = account;
}

static void place(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	const struct target *target = tracker->target;

	thread->placed = true;
	if (!sched_tracker_is_member(tracker, thread))
		return;
	if (target->split || target->cgroups.count <= 1) {
		open_account(tracker, time, thread,
			     target->split ? split_scope(tracker, thread) : tracker->named[0]);
		return;
	}
	for (size_t i = 0; i < target->cgroups.count; i++)
		if (is_in(tracker, &target->cgroups.at[i], thread))
			open_account(tracker, time, thread, tracker->named[i]);
}

static void set_accounts_running(struct sched_tracker *tracker, u64 time, struct thread *thread,
				 bool running)
{
	if (running && !thread->placed)
		place(tracker, time, thread);
	for (struct user_account *account = thread->accounts; account; account = account->next)
		user_account_set_running(account, time, running);
}

static void sched_out(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	if (!thread || !thread->running)
		return;
	set_accounts_running(tracker, time, thread, false);
	thread->running = false;
	thread->left = time;
	thread->preempted = false;
	map_set(&tracker->current, thread->cpu, 0);
}

static void close_accounts(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	if (thread->running)
		set_accounts_running(tracker, time, thread, false);
	for (; thread->accounts; thread->accounts = thread->accounts->next)
		thread->accounts->closed = true;
	thread->placed = false;
}

static void end_process_scope(struct process *process, u64 time)
{
	if (process->scope)
		user_scope_end(process->scope, time);
	process->scope = NULL;
}

static void forget(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	if (!thread)
		return;
	span_tracker_end_thread(tracker->spans, thread, time);
	sched_out(tracker, time, thread);
	close_accounts(tracker, time, thread);
	if (LIST_FIRST(&thread->process->threads) == thread && !LIST_NEXT(thread, siblings))
		end_process_scope(thread->process, time);
	thread_table_remove(&tracker->table, thread);
}

/* An id that turns up in another process has been reused, and we missed the fork. */
static struct thread *thread_of(struct sched_tracker *tracker, u64 time, u32 pid, u32 tid)
{
	struct thread *thread = map_get_pointer(&tracker->table.threads, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	forget(tracker, time, thread);
	return thread_table_get(&tracker->table, pid, tid, NULL);
}

/* This thread takes its CPU offline, perf's events first, so no record says that it has stopped. */
static bool is_hotplug_thread(const struct sched_tracker *tracker, const struct thread *thread)
{
	return tracker->table.live && !thread->uid && !strncmp(thread->comm, "cpuhp/", 6);
}

struct thread *sched_tracker_run(struct sched_tracker *tracker, u64 time, u32 cpu, u32 pid, u32 tid)
{
	struct thread *thread = thread_of(tracker, time, pid, tid);

	if (thread->running && (thread->cpu == cpu || cpu == PERF_NO_CPU))
		return thread;
	sched_tracker_stop(tracker, time, cpu, tid);
	if (map_get(&tracker->lossy_cpus, cpu) || is_hotplug_thread(tracker, thread))
		return thread;
	if (thread->named < tracker->loss_ended &&
	    thread_table_refresh_name(&tracker->table, thread))
		close_accounts(tracker, time, thread);
	thread->named = time;
	thread->running = true;
	thread->cpu = cpu;
	if (cpu != PERF_NO_CPU)
		map_set_pointer(&tracker->current, cpu, thread);
	set_accounts_running(tracker, time, thread, true);
	sched_waits_end(tracker, thread, time);
	switch_samples_drop(&tracker->switch_samples, tid);
	return thread;
}

struct thread *sched_tracker_idle_thread(struct sched_tracker *tracker, u64 time)
{
	struct thread *thread = thread_table_get(&tracker->table, 0, 0, NULL);

	if (!thread->placed) {
		strncpy(thread->comm, "swapper", sizeof(thread->comm));
		place(tracker, time, thread);
	}
	return thread;
}

void sched_tracker_stop(struct sched_tracker *tracker, u64 time, u32 cpu, u32 tid)
{
	sched_out(tracker, time, map_get_pointer(&tracker->current, cpu));
	sched_out(tracker, time, map_get_pointer(&tracker->table.threads, tid));
}

void sched_tracker_begin_loss(struct sched_tracker *tracker, u64 time, u32 cpu)
{
	if (map_get(&tracker->lossy_cpus, cpu))
		return;
	sched_tracker_stop(tracker, time, cpu, 0);
	map_set(&tracker->lossy_cpus, cpu, 1);
	user_ledgers_mark_loss(&tracker->ledgers, time, true);
}

void sched_tracker_end_loss(struct sched_tracker *tracker, u64 time, u32 cpu)
{
	if (!map_get(&tracker->lossy_cpus, cpu))
		return;
	map_set(&tracker->lossy_cpus, cpu, 0);
	user_ledgers_mark_loss(&tracker->ledgers, time, false);
	tracker->loss_ended = time;
}

void sched_tracker_lose_samples(struct sched_tracker *tracker, u64 time, u32 cpu)
{
	struct thread *thread = map_get_pointer(&tracker->current, cpu);

	for (struct user_account *account = thread ? thread->accounts : NULL; account;
	     account = account->next) {
		struct wplat_stamp stamp = user_account_stamp(account, time);

		account->record.lost_wall_ns += stamp.wall_ns;
		account->record.lost_cpu_ns += stamp.cpu_ns;
	}
}

void sched_tracker_relabel(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	close_accounts(tracker, time, thread);
	if (thread->running)
		set_accounts_running(tracker, time, thread, true);
}

/* Leaves only @kept, which may be NULL. */
static void forget_threads(struct sched_tracker *tracker, u64 time, u32 pid,
			   const struct thread *kept)
{
	struct process *process = map_get_pointer(&tracker->table.processes, pid);

	for (struct thread *thread = process ? LIST_FIRST(&process->threads) : NULL, *next; thread;
	     thread = next) {
		next = LIST_NEXT(thread, siblings);
		if (thread != kept)
			forget(tracker, time, thread);
	}
}

struct thread *sched_tracker_fork(struct sched_tracker *tracker, u64 time,
				  const struct wplat_record_fork *fork)
{
	struct thread parent = *thread_of(tracker, time, fork->parent_pid, fork->parent_tid),
		      *child;
	bool followed = parent.process->followed, new_process = fork->pid != fork->parent_pid;

	/* A process that was found in /proc before its fork record came has no threads here. */
	if (new_process)
		forget_threads(tracker, time, fork->pid, NULL);
	forget(tracker, time, map_get_pointer(&tracker->table.threads, fork->tid));
	child = thread_table_get(&tracker->table, fork->pid, fork->tid, &parent);
	child->left = time;
	child->named = parent.named;
	/* perf makes up forks, with no time, for the threads that were there before it. */
	child->forked_by = time ? fork->parent_tid : 0;
	if (new_process) {
		child->process->followed |= followed;
		child->process->born = time;
	}
	return child;
}

/* Whichever thread called exec now has the process's id, and the others are gone. */
struct thread *sched_tracker_exec(struct sched_tracker *tracker, u64 time, u32 pid)
{
	struct thread *thread = thread_of(tracker, time, pid, pid);

	thread->process->nr_live += !!thread->exited;
	thread->exited = 0;
	forget_threads(tracker, time, pid, thread);
	span_tracker_exec(tracker->spans, thread, time);
	return thread;
}

bool sched_tracker_exit(struct sched_tracker *tracker, u64 time, struct thread *thread)
{
	struct process *process = thread->process;

	if (thread->exited)
		return false;
	thread->exited = time ?: 1;
	if (!--process->nr_live)
		end_process_scope(process, time);
	span_tracker_end_thread(tracker->spans, thread, time);
	return !process->nr_live;
}

void sched_tracker_checkpoint(struct sched_tracker *tracker, u64 time, bool final)
{
	VEC(struct thread *) gone = {};

	/* No record tells of a move or a change of user, so those that are running are asked. */
	map_for_each(slot, &tracker->current)
		if (thread_table_refresh(&tracker->table, map_slot_pointer(slot)))
			sched_tracker_relabel(tracker, time, map_slot_pointer(slot));
	map_for_each(slot, &tracker->table.threads) {
		struct thread *thread = map_slot_pointer(slot);

		if (thread->exited && thread->exited + KEEP_EXITED_NS < time)
			*vec_push(&gone) = thread;
	}
	vec_for_each(thread, &gone)
		forget(tracker, time, *thread);
	vec_deinit(&gone);
	switch_samples_sweep(&tracker->switch_samples, &tracker->table.threads, time);
	span_tracker_checkpoint(tracker->spans, time, final);
	user_ledgers_checkpoint(&tracker->ledgers, time, final, tracker->batch);
}
