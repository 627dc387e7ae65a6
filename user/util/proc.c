// SPDX-License-Identifier: GPL-2.0-only
#include "util/file.h"
#include "util/proc.h"

/* The kernel escapes a newline in the name, so a label at the start of a line is a real one. */
static const char *field(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? found + strlen(label) : "";
}

bool proc_read_status(u32 tid, struct proc_status *status)
{
	auto_free char *text = file_read(NULL, "/proc/%u/status", tid);
	const char *name;

	if (!text || !tid)
		return false;
	*status = (struct proc_status){
		.state = *field(text, "\nState:\t"),
		.tgid = strtoul(field(text, "\nTgid:"), NULL, 10),
		.parent = strtoul(field(text, "\nPPid:"), NULL, 10),
		.uid = strtoul(field(text, "\nUid:"), NULL, 10),
	};
	status->ended = status->state == 'Z' && strtoul(field(text, "\nThreads:"), NULL, 10) <= 1;
	status->own_tgid = status->tgid;
	for (char *ids = (char *)field(text, "\nNStgid:"); *ids == '\t' && ids[1];)
		status->own_tgid = strtoul(ids + 1, &ids, 10);
	name = field(text, "Name:\t");
	memcpy(status->comm, name, MIN(strcspn(name, "\n"), sizeof(status->comm) - 1));
	return true;
}

bool proc_is_alive(u32 tid)
{
	struct proc_status status;

	return proc_read_status(tid, &status) && !status.ended;
}

u32 proc_surviving_thread(u32 pid)
{
	auto_free char *folder = xformat("/proc/%u/task", pid);
	struct proc_status status;
	u32_vec tids = {};
	u32 found = 0;

	if (proc_read_status(pid, &status) && status.state == 'Z' && !status.ended)
		dir_list_numbers(folder, &tids);
	vec_for_each(tid, &tids)
		if (!found && *tid != pid)
			found = *tid;
	vec_deinit(&tids);
	return found;
}

char *proc_read_cgroup(u32 tid)
{
	auto_free char *text = file_read(NULL, "/proc/%u/cgroup", tid);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (!strncmp(line, "0::/", 4))
			return xformat("%s", line + (line[4] ? 4 : 3));
	return NULL;
}
