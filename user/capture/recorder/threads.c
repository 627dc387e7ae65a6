// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/batch.h"
#include "capture/recorder/departures.h"
#include "capture/recorder/threads.h"
#include "util/file.h"

/* Whoever waited for a thread gets a CPU only after its exit. */
#define KEEP_EXITED_NS NS_PER_S
#define FEW_THREADS 16384

void thread_forget_sleep(struct known_thread *thread)
{
	if (!thread->sleep)
		return;
	free(thread->sleep->cgroup);
	free(thread->sleep->record);
	free(thread->sleep);
	thread->sleep = NULL;
}

static void thread_destroy(struct known_thread *thread)
{
	if (!thread)
		return;
	thread_forget_sleep(thread);
	vec_deinit(&thread->accounts);
	free(thread);
}

static void forget(struct threads *threads, u32 tid)
{
	thread_destroy(threads_find(threads, tid));
	map_set(&threads->by_tid, tid, 0);
}

struct known_thread *threads_get(struct threads *threads, u32 pid, u32 tid)
{
	struct known_thread *thread = threads_find(threads, tid);

	if (thread && thread->pid == pid)
		return thread;
	forget(threads, tid);
	thread = xnew(struct known_thread);
	thread->pid = pid;
	thread->tid = tid;
	map_set_pointer(&threads->by_tid, tid, thread);
	return thread;
}

void thread_set_name(struct known_thread *thread, const char *comm, u64 time)
{
	if (time < thread->named)
		return;
	memcpy(thread->comm, comm, sizeof(thread->comm) - 1);
	thread->named = time;
}

static void take_fork(struct threads *threads, const struct wplat_record_fork *fork)
{
	const struct known_thread *parent;
	struct known_thread *child;

	forget(threads, fork->tid);
	child = threads_get(threads, fork->pid, fork->tid);
	parent = threads_find(threads, fork->parent_tid);
	child->forked = fork->header.time;
	if (fork->pid != fork->parent_pid)
		child->parent_pid = fork->parent_pid;
	else if (parent)
		child->parent_pid = parent->parent_pid;
	if (parent && parent != child)
		thread_set_name(child, parent->comm, fork->header.time);
}

/* The perf engine has no rename for an exec. */
static void take_exec(struct threads *threads, const struct wplat_record_exec *exec)
{
	auto_free char *path = xstrndup_text((const char *)(exec + 1), exec->path_bytes);
	struct known_thread *thread = threads_get(threads, exec->pid, exec->pid);
	char comm[WPLAT_COMM_LEN] = "";

	snprintf(comm, sizeof(comm), "%s", path_basename(path));
	if (*comm)
		thread_set_name(thread, comm, exec->header.time);
}

struct thread_account *thread_account_in(const struct known_thread *thread, u32 scope)
{
	vec_for_each(account, &thread->accounts)
		if (account->scope == scope)
			return account;
	return NULL;
}

static void take_account(struct threads *threads, const struct wplat_record_account *record)
{
	struct known_thread *thread = threads_find(threads, record->tid);
	struct thread_account *account;

	if (!thread || !record->account || thread->pid != record->pid ||
	    record->header.time < thread->forked)
		return;
	thread_set_name(thread, record->comm, record->header.time);
	if (!threads->with_accounts)
		return;
	account = thread_account_in(thread, record->scope);
	if (!account) {
		account = vec_push(&thread->accounts);
		*account = (struct thread_account){ .scope = record->scope };
	}
	account->cpu_ns += record->cpu_ns;
	if (record->header.time < account->opened)
		return;
	account->id = record->account;
	account->opened = record->header.time;
}

static void take_present(struct threads *threads, const struct record_present *record)
{
	struct known_thread *thread = threads_get(threads, record->pid, record->tid);

	thread_set_name(thread, record->comm, record->header.time);
	thread->present = true;
	thread->ran_unseen = false;
	thread->ran_ns = 0;
	thread->resumed = record->header.time;
}

void threads_take(struct threads *threads, const struct wplat_record *record)
{
	const struct wplat_record_sample *sample = (const void *)record;
	const struct wplat_record_rename *rename = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;
	struct known_thread *thread;

	switch (record->type) {
	case WPLAT_RECORD_FORK:
		take_fork(threads, (const void *)record);
		break;
	case WPLAT_RECORD_RENAME:
		thread = threads_get(threads, rename->pid, rename->tid);
		thread_set_name(thread, rename->comm, record->time);
		/* Whichever thread called exec now has the first one's id. */
		if (record->flags & WPLAT_RENAME_EXEC)
			thread->exited = 0;
		break;
	case WPLAT_RECORD_EXEC:
		take_exec(threads, (const void *)record);
		break;
	case WPLAT_RECORD_EXIT:
		threads_get(threads, exit->pid, exit->tid)->exited = record->time ?: 1;
		break;
	case WPLAT_RECORD_ACCOUNT:
		take_account(threads, (const void *)record);
		break;
	case WPLAT_RECORD_SAMPLE:
		if (threads->with_accounts)
			threads_get(threads, sample->pid, sample->tid)->sampled = record->time;
		break;
	case RECORD_PRESENT:
		take_present(threads, (const void *)record);
		break;
	default:
		break;
	}
}

/* An exit goes unreported if its record is lost, or if the thread has left the scope. */
void threads_sweep(struct threads *threads, u64 now)
{
	bool ask = threads->by_tid.count > MAX(2 * threads->nr_checked, FEW_THREADS);
	u32_vec gone = {};

	map_for_each(slot, &threads->by_tid) {
		struct known_thread *thread = map_slot_pointer(slot);

		if (thread->exited && thread->exited + KEEP_EXITED_NS < now)
			*vec_push(&gone) = thread->tid;
		else if (ask && !thread->exited && task_has_gone(thread->tid))
			thread->exited = now;
	}
	vec_for_each(tid, &gone)
		forget(threads, *tid);
	vec_deinit(&gone);
	if (ask)
		threads->nr_checked = threads->by_tid.count;
}

void threads_deinit(struct threads *threads)
{
	map_for_each(slot, &threads->by_tid)
		thread_destroy(map_slot_pointer(slot));
	map_deinit(&threads->by_tid);
}
