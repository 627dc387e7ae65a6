// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/open_waits.h"

/* A thread that was running at the stop seems to have slept for a little less than this. */
#define SHORTEST_NS NS_PER_MS

void open_waits_take_scope(struct open_waits *open, const struct wplat_record_scope *record)
{
	u64 key = record->key;

	*vec_push(&open->scopes) =
		(struct live_scope){ record->scope, record->began, record->header.time };
	map_set(&open->by_id, record->scope, open->scopes.count);
	if (!open->target->split || !record->scope)
		return;
	if (open->target->split == WPLAT_SPLIT_CGROUP)
		key = interner_add_text(&open->cgroup_names, cgroup_names_get(open->cgroups, key));
	map_set(&open->by_key, key, open->scopes.count);
}

void open_waits_forget_scopes(struct open_waits *open)
{
	vec_deinit(&open->scopes);
	map_deinit(&open->by_id);
	map_deinit(&open->by_key);
	interner_deinit(&open->cgroup_names);
	*open = (struct open_waits){ .target = open->target,
				     .cgroups = open->cgroups,
				     .in_segments = open->in_segments };
}

/* Where the last switch has no record, the thread's CPU time tells how long its last run was. */
static u64 find_left(const struct known_thread *thread, const struct thread_account *account)
{
	u64 left = MAX(MAX(thread->resumed, thread->sampled), thread->sleep->ran_after);

	if (account && thread->resumed && !thread->ran_unseen && account->cpu_ns > thread->ran_ns)
		left = MAX(left, thread->resumed + account->cpu_ns - thread->ran_ns);
	if (thread->present && left == thread->resumed)
		return 0;
	/* It joined the target in its sleep. */
	return thread->resumed || thread->sampled ? left : thread->sleep->since;
}

static void write_in_scope(const struct open_waits *open, const struct known_thread *thread,
			   const struct live_scope *scope, struct writer *writer)
{
	const struct thread_account *account = thread_account_in(thread, scope->id);
	const struct sleep *sleep = thread->sleep;
	struct wait wait = sleep->wait;

	wait.left = find_left(thread, account);
	if (wait.left + SHORTEST_NS > scope->until || (sleep->over && sleep->over <= scope->until))
		return;
	wait.ready = wait.resumed = scope->until;
	wait.reason = WPLAT_REASON_UNKNOWN;
	wait.flags |= WAIT_UNFINISHED | (wait.left ? 0 : WAIT_BEGAN_BEFORE);
	wait.account = account ? account->id : ACCOUNT_ID_SLEEPER(scope->id, thread->tid);
	if (!account || open->in_segments)
		writer_account(writer, &(struct account_label){
					       .id = wait.account,
					       .opened = account ? account->opened : scope->began,
					       .scope = scope->id,
					       .pid = thread->pid,
					       .tid = thread->tid,
					       .cpu = sleep->cpu,
					       .comm = writer_string(writer, thread->comm),
					       .cgroup = writer_string(writer, sleep->cgroup),
				       });
	writer_wait(writer, &wait);
}

/* The length of the part of a cgroup's name that names its scope. */
static size_t split_length(const struct target *target, const char *name)
{
	size_t end = 0;

	if (!target->split_depth || !strcmp(name, "/"))
		return strlen(name);
	vec_for_each(cgroup, &target->cgroups)
		if (cgroup_contains(cgroup, name) && strcmp(cgroup->name, "/") != 0)
			end = MAX(end, strlen(cgroup->name));
	for (u32 level = 0; level < target->split_depth && name[end]; level++)
		end += 1 + strcspn(name + end + 1, "/");
	return end;
}

/* A split recording has no scope for what never ran. That goes to the first. */
static u64 split_scope(struct open_waits *open, const struct known_thread *thread)
{
	const char *cgroup = thread->sleep->cgroup;
	u64 key = open->target->split == WPLAT_SPLIT_PROCESS ?
			  thread->pid :
			  interner_add(&open->cgroup_names, cgroup,
				       split_length(open->target, cgroup), NULL);

	return map_get(&open->by_key, key) ?: map_get(&open->by_id, 0);
}

static void write_thread(struct open_waits *open, const struct known_thread *thread,
			 struct writer *writer)
{
	const struct target *target = open->target;
	size_t count = target->split ? 1 : MAX(target->cgroups.count, 1);

	for (size_t i = 0; i < count; i++) {
		u64 number = target->split ? split_scope(open, thread) : map_get(&open->by_id, i);

		if (number &&
		    (count == 1 || cgroup_contains(&target->cgroups.at[i], thread->sleep->cgroup)))
			write_in_scope(open, thread, &open->scopes.at[number - 1], writer);
	}
}

static int compare_tids(const void *one, const void *other)
{
	return COMPARE(*(const u32 *)one, *(const u32 *)other);
}

void open_waits_write(struct open_waits *open, const struct threads *threads, struct writer *writer)
{
	u32_vec tids = {};

	map_for_each(slot, &threads->by_tid) {
		const struct known_thread *thread = map_slot_pointer(slot);

		if (thread->sleep && !thread->exited)
			*vec_push(&tids) = thread->tid;
	}
	vec_sort(&tids, compare_tids);
	vec_for_each(tid, &tids)
		write_thread(open, threads_find(threads, *tid), writer);
	vec_deinit(&tids);
}
