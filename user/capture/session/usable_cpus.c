// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "capture/base/cgroup_limits.h"
#include "capture/session/usable_cpus.h"
#include "util/proc.h"

#define MAX_CPUS 8192
#define MAX_MASKS 1024
/* A launcher such as taskset runs for a moment with more CPUs than it gives to the work. */
#define LAUNCHER_SHARE 0.05

struct mask {
	cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

static struct mask get_mask(const struct usable_cpus *usable, u32 id)
{
	struct mask mask;

	memcpy(&mask, interner_get(&usable->masks, id), sizeof(mask));
	return mask;
}

/* Returns 1 + the thread's mask, or if it has gone the latest of process @pid, or 0. */
static u32 read_mask(struct usable_cpus *usable, u32 pid, u32 tid)
{
	struct mask mask;

	if (!tid || interner_count(&usable->masks) == MAX_MASKS ||
	    sched_getaffinity((pid_t)tid, sizeof(mask), mask.sets))
		return map_get(&usable->mask_of, pid);
	return interner_add(&usable->masks, &mask, sizeof(mask), NULL) + 1;
}

static void read_quota(struct usable_cpus *usable)
{
	const struct target *target = &usable->options->target;
	u32 pid = target->pids.count == 1 ? target->pids.at[0] : (u32)target->command;

	if (target->cgroups.count == 1) {
		usable->quota = cgroup_cpu_limit(target->cgroups.at->name);
	} else if (!target->cgroups.count && pid) {
		double quota = cgroup_process_cpu_limit(pid);

		/* A zombie's cgroup reads as the root. */
		if (proc_is_alive(pid))
			usable->quota = quota;
	}
}

void usable_cpus_init(struct usable_cpus *usable, const struct capture_options *options)
{
	u32 command = options->target.command;

	*usable = (struct usable_cpus){ .options = options };
	map_set(&usable->mask_of, command, read_mask(usable, command, command));
	read_quota(usable);
}

static bool is_launchers(const struct usable_cpus *usable, u32 id, u64 total_ns)
{
	struct mask mask = get_mask(usable, id);

	if (ratio(usable->cpu_ns.at[id], total_ns) >= LAUNCHER_SHARE)
		return false;
	for (u32 other = 0; other < usable->cpu_ns.count; other++) {
		struct mask both = get_mask(usable, other);

		CPU_OR_S(sizeof(both), both.sets, both.sets, mask.sets);
		if (other != id && usable->cpu_ns.at[other] &&
		    CPU_EQUAL_S(sizeof(both), both.sets, mask.sets))
			return true;
	}
	return false;
}

static double count_usable(const struct usable_cpus *usable)
{
	const struct target *target = &usable->options->target;
	struct mask all = {};
	u64 total_ns = 0;
	u32 count = 0;

	vec_for_each(ns, &usable->cpu_ns)
		total_ns += *ns;
	for (u32 id = 0; id < usable->cpu_ns.count; id++) {
		struct mask mask = get_mask(usable, id);

		if (usable->cpu_ns.at[id] && !is_launchers(usable, id, total_ns))
			CPU_OR_S(sizeof(all), all.sets, all.sets, mask.sets);
	}
	vec_for_each(cpu, &target->cpus)
		count += CPU_ISSET_S(*cpu, sizeof(all), all.sets);
	if (!target->cpus.count)
		count = CPU_COUNT_S(sizeof(all), all.sets);
	count = count ?: target_nr_cpus(target);
	return usable->quota > 0 ? MIN(usable->quota, count) : count;
}

/* What follows the last checkpoint is never written, so the count goes in before it. */
static void take_checkpoint(struct usable_cpus *usable, byte_vec *batch, size_t at)
{
	byte_vec checkpoint = {};
	auto_free char *text = NULL;
	double count;

	vec_for_each(pid, &usable->exited)
		map_set(&usable->mask_of, *pid, 0);
	usable->exited.count = 0;
	read_quota(usable);
	count = count_usable(usable);
	if (count == usable->written && !usable->options->in_intervals)
		return;
	usable->written = count;
	text = xformat("%g", count);
	bytes_append(&checkpoint, batch->at + at, batch->count - at);
	batch->count = at;
	batch_add_info(batch, "usable-cpus", text);
	bytes_append(batch, checkpoint.at, checkpoint.count);
	vec_deinit(&checkpoint);
}

static void take_record(struct usable_cpus *usable, const struct wplat_record *record)
{
	const struct wplat_record_account *account = (const void *)record;
	const struct wplat_record_fork *fork = (const void *)record;
	const struct wplat_record_exec *exec = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;
	u32 mask;

	switch (record->type) {
	case WPLAT_RECORD_FORK:
		if (fork->pid == fork->tid)
			map_set(&usable->mask_of, fork->pid,
				read_mask(usable, fork->parent_pid, fork->parent_tid));
		break;
	case WPLAT_RECORD_EXEC:
		map_set(&usable->mask_of, exec->pid, read_mask(usable, exec->pid, exec->pid));
		break;
	case WPLAT_RECORD_EXIT:
		if (record->flags & WPLAT_EXIT_PROCESS)
			*vec_push(&usable->exited) = exit->pid;
		break;
	case WPLAT_RECORD_ACCOUNT:
		mask = account->cpu_ns ? read_mask(usable, account->pid, account->tid) : 0;
		if (mask)
			*vec_slot(&usable->cpu_ns, mask - 1) += account->cpu_ns;
		break;
	default:
		break;
	}
}

void usable_cpus_take(struct usable_cpus *usable, byte_vec *batch)
{
	for (size_t at = 0; at < batch->count;) {
		const struct wplat_record *record = (const void *)(batch->at + at);

		if (record->type == WPLAT_RECORD_CHECKPOINT) {
			take_checkpoint(usable, batch, at);
			return;
		}
		if (!usable->options->target.machine)
			take_record(usable, record);
		at += record->size;
	}
}

void usable_cpus_deinit(struct usable_cpus *usable)
{
	interner_deinit(&usable->masks);
	vec_deinit(&usable->cpu_ns);
	map_deinit(&usable->mask_of);
	vec_deinit(&usable->exited);
}
