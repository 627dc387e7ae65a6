// SPDX-License-Identifier: GPL-2.0-only
#include <pwd.h>
#include <sys/sysinfo.h>

#include "cmd/target.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/ranges.h"

enum {
	OPTION_PER = 0x200
};

const struct option_spec target_options[] = {
	{ 'a', "all-cpus", NULL, "the whole machine" },
	{ 'G', "cgroup", "NAMES", "cgroups with all below them, each its own scope" },
	{ 'p', "pid", "PIDS", "running processes and their descendants" },
	{ 't', "tid", "TIDS", "running threads" },
	{ 'u', "uid", "USER", "only this user's threads" },
	{ 'C', "cpu", "LIST", "only these CPUs: 0-3,8" },
	{ OPTION_PER, "per", "KIND", "a scope for each: cgroup[:DEPTH] or process" },
	{},
};

static void add_once(u32_vec *numbers, u32 number)
{
	vec_for_each(known, numbers)
		if (*known == number)
			return;
	*vec_push(numbers) = number;
}

static void take_ids(struct cmdline *line, u32_vec *ids)
{
	range_vec ranges = {};

	if (strchr(line->value, '-') || !ranges_parse(line->value, &ranges))
		cmdline_refuse_value(line, "ids such as 1234 or 1234,1240");
	if (ids->count + ranges.count > WPLAT_MAX_TASKS)
		cmdline_refuse(line, "--%s takes at most %d ids", line->option->name,
			       WPLAT_MAX_TASKS);
	vec_for_each(range, &ranges)
		add_once(ids, range->first);
	vec_deinit(&ranges);
}

static void take_cpus(struct cmdline *line, u32_vec *cpus)
{
	u32 count = get_nprocs_conf();
	range_vec ranges = {};

	if (!ranges_parse(line->value, &ranges))
		cmdline_refuse_value(line, "CPU numbers such as 0-3,8");
	vec_for_each(range, &ranges) {
		u32 last = range->last == ~0U ? MAX(range->first, count - 1) : range->last;

		if (last >= count)
			cmdline_refuse(line, "there is no CPU %u: this machine has 0 to %u", last,
				       count - 1);
		for (u32 cpu = range->first; cpu <= last; cpu++)
			add_once(cpus, cpu);
	}
	vec_deinit(&ranges);
}

static void take_cgroups(struct cmdline *line, struct target_request *request)
{
	size_t before = request->cgroups.count;

	cgroup_list_parse(line->value, &request->cgroups);
	if (request->cgroups.count == before)
		cmdline_refuse_value(line, "the name of a cgroup");
	if (request->cgroups.count > WPLAT_MAX_CGROUPS)
		cmdline_refuse(line,
			       "--cgroup takes at most %d cgroups; --per cgroup takes them all",
			       WPLAT_MAX_CGROUPS);
}

static void take_user(struct cmdline *line, struct target_request *request, struct target *target)
{
	const struct passwd *user = getpwnam(line->value);

	if (!user && (!*line->value || line->value[strspn(line->value, "0123456789")]))
		cmdline_refuse(line, "there is no user '%s'", line->value);
	target->by_user = true;
	target->uid = user ? user->pw_uid : cmdline_number(line, line->value, 0, ~0U - 1);
	request->user = line->value;
}

static void take_split(struct cmdline *line, struct target *target)
{
	target->split = WPLAT_SPLIT_CGROUP;
	target->split_depth = 0;
	if (!strcmp(line->value, "process"))
		target->split = WPLAT_SPLIT_PROCESS;
	else if (!strncmp(line->value, "cgroup:", 7))
		target->split_depth = cmdline_number(line, line->value + 7, 1, 1000);
	else if (strcmp(line->value, "cgroup") != 0)
		cmdline_refuse_value(line, "cgroup, cgroup:DEPTH or process");
}

bool target_take_option(struct target_request *request, struct target *target, struct cmdline *line,
			int key)
{
	if (key == 'a')
		request->all = true;
	else if (key == 'G')
		take_cgroups(line, request);
	else if (key == 'p' || key == 't')
		take_ids(line, key == 'p' ? &target->pids : &target->tids);
	else if (key == 'u')
		take_user(line, request, target);
	else if (key == 'C')
		take_cpus(line, &target->cpus);
	else if (key == OPTION_PER)
		take_split(line, target);
	else
		return false;
	return true;
}

static char *name_tasks(const struct target *target)
{
	const u32_vec *ids = target->pids.count ? &target->pids : &target->tids;
	size_t others = target->pids.count + target->tids.count - 1;
	const char *kind = target->pids.count ? "pid" : "tid";

	return others ? xformat("%s %u and %zu more", kind, ids->at[0], others) :
			xformat("%s %u", kind, ids->at[0]);
}

void target_settle(struct target_request *request, struct target *target, struct cmdline *line,
		   char **command)
{
	bool tasks = target->pids.count || target->tids.count;

	if (tasks && request->all && !request->cgroups.count)
		cmdline_refuse(line, "-a is the whole machine, so it cannot go with -p or -t");
	if (tasks && request->cgroups.count > 1)
		cmdline_refuse(line, "-p and -t can join one cgroup, not several");
	target->machine = !tasks && !request->cgroups.count &&
			  (request->all || target->by_user || target->cpus.count || !command);
	request->follows_command = command && !tasks && !target->machine;
	if (tasks)
		target->name = name_tasks(target);
	else if (request->follows_command)
		target->name = xformat("%s", path_basename(command[0]));
	else
		target->name =
			request->user ? xformat("user %s", request->user) : xformat("machine");
}

static struct error *check_tasks(const struct target *target)
{
	vec_for_each(pid, &target->pids) {
		struct proc_status status;

		if (!proc_read_status(*pid, &status) || status.ended)
			return error_remedy(error_create("there is no process %u", *pid),
					    "find its id with: pgrep -l NAME");
		if (status.tgid != *pid)
			return error_remedy(
				error_create("%u is a thread of process %u", *pid, status.tgid),
				"use -p %u, or -t %u", status.tgid, *pid);
	}
	vec_for_each(tid, &target->tids)
		if (!proc_is_alive(*tid))
			return error_remedy(error_create("there is no thread %u", *tid),
					    "find its id with: ps -eL");
	return NULL;
}

static struct error *open_cgroup(struct target *target, const char *typed, bool create, bool quiet)
{
	struct cgroup *cgroup = vec_push(&target->cgroups);
	struct error *error = cgroup_init(cgroup, typed, create);

	if (error)
		return error;
	if (cgroup->created && !quiet)
		message_note("made the cgroup '%s', and will remove it afterwards", cgroup->name);
	for (const struct cgroup *earlier = target->cgroups.at; earlier < cgroup; earlier++) {
		if (earlier->id == cgroup->id) {
			target->cgroups.count--;
			return cgroup_deinit(cgroup);
		}
	}
	return NULL;
}

static void warn_of_one_scope(void)
{
	struct error *warning = cgroup_check_split();

	if (warning)
		message_warn(warning);
}

struct error *target_open(struct target_request *request, struct target *target, pid_t child,
			  bool quiet)
{
	struct error *error = check_tasks(target);

	if (!error && target->split == WPLAT_SPLIT_CGROUP && !request->cgroups.count)
		warn_of_one_scope();
	vec_for_each(typed, &request->cgroups)
		error = error ?: open_cgroup(target, *typed, child, quiet);
	/* Beside several cgroups, a command only times the recording. */
	if (error || !request->follows_command || target->cgroups.count > 1)
		return error;
	target->command = child;
	if (target->cgroups.count && target->cgroups.at[0].created)
		return cgroup_add_process(&target->cgroups.at[0], child);
	return NULL;
}

bool target_has_ended(const struct target *target)
{
	vec_for_each(pid, &target->pids)
		if (proc_is_alive(*pid))
			return false;
	vec_for_each(tid, &target->tids)
		if (proc_is_alive(*tid))
			return false;
	return !target->machine && !target->cgroups.count && !target->command;
}

void target_close(struct target *target)
{
	while (target->cgroups.count) {
		struct error *error = cgroup_deinit(&target->cgroups.at[--target->cgroups.count]);

		if (error)
			message_warn(error);
	}
	target->command = 0;
}

void target_deinit(struct target_request *request, struct target *target)
{
	vec_for_each(typed, &request->cgroups)
		free(*typed);
	vec_deinit(&request->cgroups);
	vec_deinit(&target->cgroups);
	vec_deinit(&target->pids);
	vec_deinit(&target->tids);
	vec_deinit(&target->cpus);
	free(target->name);
}
