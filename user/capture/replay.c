// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/perf_records.h"
#include "capture/replay.h"
#include "capture/replay_waits.h"

/* Cgroups are known here by name. These ids are far from any that the kernel gives out. */
#define CGROUP_ID(index) (1ULL << 62 | (index))
/* How long a thread is remembered after its exit record, since it runs on a little. */
#define AFTERLIFE (2 * NS_PER_S)

void replay_init(struct replay *replay, const struct target *target, bool live, u32 max_running)
{
	*replay = (struct replay){
		.target = target,
		.recorder = live ? getpid() : 0,
		.books.max_running = max_running,
	};
	census_init(&replay->census, live);
	for (size_t i = 0; i < (target->split ? 1 : MAX(target->cgroups.count, 1)); i++)
		replay->named[i] = books_add_scope(&replay->books, 0, 0);
}

void replay_deinit(struct replay *replay)
{
	census_deinit(&replay->census);
	books_deinit(&replay->books);
	map_deinit(&replay->cgroup_scopes);
	map_deinit(&replay->seats);
}

static bool is_in(const struct replay *replay, const struct cgroup *cgroup,
		  const struct thread *thread)
{
	return thread->cgroup &&
	       cgroup_contains(cgroup, interner_get(&replay->census.cgroups, thread->cgroup));
}

bool replay_is_member(struct replay *replay, const struct thread *thread)
{
	const struct target *target = replay->target;

	if (thread->process->pid == replay->recorder ||
	    (target->by_user && thread->uid != target->uid))
		return false;
	vec_for_each(cgroup, &target->cgroups)
		if (is_in(replay, cgroup, thread))
			return true;
	vec_for_each(tid, &target->tids)
		if (*tid == thread->tid)
			return true;
	return target->machine || thread->process->followed;
}

/* The recorder is told the name of each cgroup before the first use of its id. */
static u64 cgroup_id(struct replay *replay, u32 index)
{
	for (; replay->nr_cgroups_announced <= index; replay->nr_cgroups_announced++) {
		const char *name =
			interner_get(&replay->census.cgroups, replay->nr_cgroups_announced);
		struct wplat_record_cgroup *record = batch_add(
			replay->batch, WPLAT_RECORD_CGROUP, 0, sizeof(*record) + strlen(name) + 1);

		record->id = CGROUP_ID(replay->nr_cgroups_announced);
		memcpy(record + 1, name, strlen(name));
	}
	return CGROUP_ID(index);
}

static u32 split_cgroup(struct replay *replay, const struct thread *thread)
{
	auto_free char *name = xformat("%s", interner_get(&replay->census.cgroups, thread->cgroup));
	size_t end = 0;

	if (!replay->target->split_depth || !strcmp(name, "/"))
		return thread->cgroup;
	vec_for_each(cgroup, &replay->target->cgroups)
		if (is_in(replay, cgroup, thread) && strcmp(cgroup->name, "/") != 0)
			end = MAX(end, strlen(cgroup->name));
	for (u32 level = 0; level < replay->target->split_depth && name[end]; level++)
		end += 1 + strcspn(name + end + 1, "/");
	return interner_add(&replay->census.cgroups, name, end, NULL);
}

static struct book_scope *split_scope(struct replay *replay, const struct thread *thread)
{
	struct process *process = thread->process;
	u32 cgroup;

	if (replay->target->split == WPLAT_SPLIT_PROCESS) {
		if (!process->scope && process->nr_live)
			process->scope =
				books_add_scope(&replay->books, process->pid, process->born);
		return process->scope;
	}
	cgroup = split_cgroup(replay, thread);
	if (!map_get(&replay->cgroup_scopes, cgroup))
		map_set_pointer(&replay->cgroup_scopes, cgroup,
				books_add_scope(&replay->books, cgroup_id(replay, cgroup), 0));
	return map_get_pointer(&replay->cgroup_scopes, cgroup);
}

static void open_account(struct replay *replay, u64 time, struct thread *thread,
			 struct book_scope *scope)
{
	struct wplat_record_account label = {
		.header.time = time,
		.cgroup_id = cgroup_id(replay, thread->cgroup),
		.pid = thread->process->pid,
		.tid = thread->tid,
		.cpu = thread->cpu == PERF_NO_CPU ? 0 : thread->cpu,
	};
	struct book_account *account;

	if (!scope)
		return;
	memcpy(label.comm, thread->comm, sizeof(label.comm));
	account = books_open(&replay->books, scope, &label);
	account->next = thread->accounts;
	thread->accounts = account;
}

static void place(struct replay *replay, u64 time, struct thread *thread)
{
	const struct target *target = replay->target;

	thread->placed = true;
	if (!replay_is_member(replay, thread))
		return;
	if (target->split || target->cgroups.count <= 1) {
		open_account(replay, time, thread,
			     target->split ? split_scope(replay, thread) : replay->named[0]);
		return;
	}
	for (size_t i = 0; i < target->cgroups.count; i++)
		if (is_in(replay, &target->cgroups.at[i], thread))
			open_account(replay, time, thread, replay->named[i]);
}

static void seat_accounts(struct replay *replay, u64 time, struct thread *thread, bool seated)
{
	if (seated && !thread->placed)
		place(replay, time, thread);
	for (struct book_account *account = thread->accounts; account; account = account->next)
		book_account_seat(account, time, seated);
}

static void unseat(struct replay *replay, u64 time, struct thread *thread)
{
	if (!thread || !thread->running)
		return;
	seat_accounts(replay, time, thread, false);
	thread->running = false;
	thread->left = time;
	thread->preempted = false;
	map_set(&replay->seats, thread->cpu, 0);
}

static void close_accounts(struct replay *replay, u64 time, struct thread *thread)
{
	if (thread->running)
		seat_accounts(replay, time, thread, false);
	for (; thread->accounts; thread->accounts = thread->accounts->next)
		thread->accounts->closed = true;
	thread->placed = false;
}

static void end_process_scope(struct process *process, u64 time)
{
	if (process->scope)
		book_scope_end(process->scope, time);
	process->scope = NULL;
}

static void forget(struct replay *replay, u64 time, struct thread *thread)
{
	if (!thread)
		return;
	unseat(replay, time, thread);
	close_accounts(replay, time, thread);
	if (LIST_FIRST(&thread->process->threads) == thread && !LIST_NEXT(thread, siblings))
		end_process_scope(thread->process, time);
	census_remove(&replay->census, thread);
}

/* An id that turns up in another process has been reused, and we missed the fork. */
static struct thread *thread_of(struct replay *replay, u64 time, u32 pid, u32 tid)
{
	struct thread *thread = map_get_pointer(&replay->census.threads, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	forget(replay, time, thread);
	return census_thread(&replay->census, pid, tid, NULL);
}

struct thread *replay_run(struct replay *replay, u64 time, u32 cpu, u32 pid, u32 tid)
{
	struct thread *thread = thread_of(replay, time, pid, tid);

	if (thread->running && (thread->cpu == cpu || cpu == PERF_NO_CPU))
		return thread;
	replay_stop(replay, time, cpu, tid);
	thread->running = true;
	thread->cpu = cpu;
	if (cpu != PERF_NO_CPU)
		map_set_pointer(&replay->seats, cpu, thread);
	seat_accounts(replay, time, thread, true);
	replay_waits_end(replay, thread, time);
	return thread;
}

void replay_stop(struct replay *replay, u64 time, u32 cpu, u32 tid)
{
	unseat(replay, time, map_get_pointer(&replay->seats, cpu));
	unseat(replay, time, map_get_pointer(&replay->census.threads, tid));
}

void replay_doubt(struct replay *replay, u64 time, u32 cpu)
{
	struct thread *thread = map_get_pointer(&replay->seats, cpu);

	for (struct book_account *account = thread ? thread->accounts : NULL; account;
	     account = account->next) {
		struct wplat_stamp stamp = book_account_stamp(account, time);

		account->record.lost_wall_ns += stamp.wall_ns;
		account->record.lost_cpu_ns += stamp.cpu_ns;
	}
	unseat(replay, time, thread);
}

void replay_relabel(struct replay *replay, u64 time, struct thread *thread)
{
	close_accounts(replay, time, thread);
	if (thread->running)
		seat_accounts(replay, time, thread, true);
}

/* Leaves only @kept, which may be NULL. */
static void forget_threads(struct replay *replay, u64 time, u32 pid, const struct thread *kept)
{
	struct process *process = map_get_pointer(&replay->census.processes, pid);

	for (struct thread *thread = process ? LIST_FIRST(&process->threads) : NULL, *next; thread;
	     thread = next) {
		next = LIST_NEXT(thread, siblings);
		if (thread != kept)
			forget(replay, time, thread);
	}
}

struct thread *replay_fork(struct replay *replay, u64 time, const struct wplat_record_fork *fork)
{
	struct thread parent = *thread_of(replay, time, fork->parent_pid, fork->parent_tid), *child;
	bool followed = parent.process->followed, new_process = fork->pid != fork->parent_pid;

	/* A process that was found in /proc before its fork record came has no threads here. */
	if (new_process)
		forget_threads(replay, time, fork->pid, NULL);
	forget(replay, time, map_get_pointer(&replay->census.threads, fork->tid));
	child = census_thread(&replay->census, fork->pid, fork->tid, &parent);
	child->left = time;
	child->maker = fork->parent_tid;
	if (new_process) {
		child->process->followed |= followed;
		child->process->born = time;
	}
	return child;
}

/* Whichever thread called exec now has the process's id, and the others are gone. */
struct thread *replay_exec(struct replay *replay, u64 time, u32 pid)
{
	struct thread *thread = thread_of(replay, time, pid, pid);

	thread->process->nr_live += !!thread->exited;
	thread->exited = 0;
	forget_threads(replay, time, pid, thread);
	return thread;
}

bool replay_exit(struct replay *replay, u64 time, struct thread *thread)
{
	struct process *process = thread->process;

	if (thread->exited)
		return false;
	thread->exited = time ?: 1;
	if (!--process->nr_live)
		end_process_scope(process, time);
	return !process->nr_live;
}

void replay_checkpoint(struct replay *replay, u64 time, bool final)
{
	VEC(struct thread *) gone = {};

	/* No record tells of a move or a change of user, so those that are running are asked. */
	map_for_each(slot, &replay->seats)
		if (census_refresh(&replay->census, map_slot_pointer(slot)))
			replay_relabel(replay, time, map_slot_pointer(slot));
	map_for_each(slot, &replay->census.threads) {
		struct thread *thread = map_slot_pointer(slot);

		if (thread->exited && thread->exited + AFTERLIFE < time)
			*vec_push(&gone) = thread;
	}
	vec_for_each(thread, &gone)
		forget(replay, time, *thread);
	vec_deinit(&gone);
	books_checkpoint(&replay->books, time, final, replay->batch);
}
