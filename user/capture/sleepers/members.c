// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>

#include "capture/base/scope_filter.h"
#include "capture/sleepers/members.h"
#include "util/file.h"

struct listing {
	member_vec *members;
	const struct target *target;
	const char *mount;
	struct map listed;
};

void members_follow(struct map *followed, const struct target *target)
{
	struct target named = { .pids = target->pids };
	struct scope_filter filter = { .target = &named };
	u32_vec pids = {};

	if (target->pids.count)
		dir_list_numbers("/proc", &pids);
	vec_for_each(pid, &pids)
		map_set(followed, *pid, scope_filter_has(&filter, *pid));
	if (target_is_command(target))
		map_set(followed, target->command, 1);
	scope_filter_deinit(&filter);
	vec_deinit(&pids);
}

/* An engine reports only the target's forks, so the parent matters only in a mixed target. */
void members_take(struct map *followed, const struct target *target, const byte_vec *batch)
{
	bool mixed = target->cgroups.count || target->tids.count;

	if (!target->pids.count && !target_is_command(target))
		return;
	batch_for_each(record, batch) {
		const struct wplat_record_fork *fork = (const void *)record;

		if (record->type == WPLAT_RECORD_FORK && fork->pid != fork->parent_pid)
			map_set(followed, fork->pid, !mixed || map_get(followed, fork->parent_pid));
	}
}

void members_prune(struct map *followed, u32_vec *left)
{
	map_for_each(slot, followed)
		if (slot->key && (!kill((pid_t)slot->key, 0) || errno != ESRCH))
			*vec_push(left) = slot->key;
	map_deinit(followed);
	vec_for_each(pid, left)
		map_set(followed, *pid, 1);
}

static u64 number_after(const char *status, const char *label)
{
	const char *found = strstr(status, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static u64 switches_in(const char *status)
{
	return number_after(status, "\nvoluntary_ctxt_switches:") +
	       number_after(status, "\nnonvoluntary_ctxt_switches:");
}

bool members_still_asleep(u32 pid, u32 tid, u64 switches)
{
	auto_free char *status = file_read(NULL, "/proc/%u/task/%u/status", pid, tid);

	return status && !strstr(status, "\nState:\tR") && switches_in(status) == switches;
}

/* The kernel writes a backslash as two, and a newline as "\n". */
static void parse_name(const char *text, char comm[WPLAT_COMM_LEN])
{
	for (size_t i = 0; i < WPLAT_COMM_LEN - 1 && *text && *text != '\n'; i++, text++) {
		comm[i] = *text;
		if (*text == '\\' && text[1])
			comm[i] = *++text == 'n' ? '\n' : *text;
	}
}

static void add_thread(struct listing *listing, u32 tid)
{
	struct member member = { .tid = tid, .own_tid = tid, .seen = clock_now() };
	auto_free char *status = file_read(NULL, "/proc/%u/task/%u/status", tid, tid);
	char *state = status ? strstr(status, "\nState:\t") : NULL, *ids;

	if (!state || map_get(&listing->listed, tid))
		return;
	member.pid = number_after(status, "\nTgid:");
	if (member.pid == (u32)getpid() ||
	    (listing->target->by_user && number_after(status, "\nUid:") != listing->target->uid))
		return;
	member.state = state[strlen("\nState:\t")];
	member.switches = switches_in(status);
	parse_name(status + strlen("Name:\t"), member.comm);
	ids = strstr(status, "\nNSpid:");
	for (ids = ids ? ids + strlen("\nNSpid:") : NULL; ids && *ids == '\t';)
		member.own_tid = strtoul(ids + 1, &ids, 10);
	map_set(&listing->listed, tid, 1);
	*vec_push(listing->members) = member;
}

static void add_processes(struct listing *listing, const u32_vec *pids)
{
	u32_vec tids = {};

	vec_for_each(pid, pids) {
		auto_free char *path = xformat("/proc/%u/task", *pid);

		dir_list_numbers(path, &tids);
	}
	vec_for_each(tid, &tids)
		add_thread(listing, *tid);
	vec_deinit(&tids);
}

static void add_cgroup(const char *name, u64 id, void *context)
{
	struct listing *listing = context;
	auto_free char *text = file_read(NULL, "%s/%s/cgroup.threads", listing->mount, name);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			add_thread(listing, strtoul(line, NULL, 10));
}

static int compare_members(const void *one, const void *other)
{
	const struct member *a = one, *b = other;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
}

void members_list(member_vec *members, const struct target *target, const u32_vec *followed)
{
	auto_free char *mount = target->cgroups.count ? cgroup_find_mount() : NULL;
	struct listing listing = { .members = members, .target = target, .mount = mount };
	u32_vec all = {};

	if (target->machine)
		dir_list_numbers("/proc", &all);
	add_processes(&listing, target->machine ? &all : followed);
	vec_for_each(tid, &target->tids)
		add_thread(&listing, *tid);
	vec_for_each(cgroup, &target->cgroups)
		if (mount && !target_cgroup_is_nested(target, cgroup))
			cgroup_walk(mount, cgroup->name, add_cgroup, &listing);
	vec_sort(members, compare_members);
	map_deinit(&listing.listed);
	vec_deinit(&all);
}
