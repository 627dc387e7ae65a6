// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "capture/sleepers/holders.h"
#include "util/file.h"
#include "util/proc.h"

/* This bounds the search for a pipe's other end, which starts with the target's own processes. */
#define MAX_DESCRIPTORS 20000

static void set_holder(struct holder *holder, u32 tid)
{
	struct proc_status status;

	if (!proc_read_status(tid, &status))
		return;
	holder->tid = tid;
	memcpy(holder->comm, status.comm, sizeof(holder->comm));
}

void holders_of_futex(struct holders *holders, const struct sleeper *sleeper, u32 own_tid,
		      struct holder *holder)
{
	const struct member *waiter = &sleeper->member, *found;

	if (!own_tid)
		return;
	if (!holders->by_own_tids.count)
		vec_for_each(member, holders->members)
			map_set_pointer(&holders->by_own_tids,
					(u64)member->pid << 32 | member->own_tid, member);
	found = map_get_pointer(&holders->by_own_tids, (u64)waiter->pid << 32 | own_tid);
	if (found) {
		holder->tid = found->tid;
		memcpy(holder->comm, found->comm, sizeof(holder->comm));
	} else if (waiter->own_tid == waiter->tid) {
		auto_free char *sibling = xformat("/proc/%u/task/%u", waiter->pid, own_tid);

		if (sleeper->call.flags & WPLAT_CALL_SHARED || !access(sibling, F_OK))
			set_holder(holder, own_tid);
	}
}

/* A line is "N: CLASS MODE ACCESS PID MAJOR:MINOR:INODE START END", with "->" for a waiter. */
static bool parse_lock(char *line, long *pid, u64 *inode)
{
	char *colon = strrchr(line, ':'), *file;

	if (!colon)
		return false;
	*inode = strtoull(colon + 1, NULL, 10);
	*colon = 0;
	file = strrchr(line, ' ');
	if (!file)
		return false;
	*file = 0;
	*pid = strtol(strrchr(line, ' ') ?: line, NULL, 10);
	return true;
}

/* Waiters are listed after the lock that is in their way. An open file's lock has the pid -1. */
void holders_of_file_lock(struct holders *holders, const struct sleeper *sleeper,
			  struct holder *holder)
{
	auto_free char *text = NULL;
	long owner = 0, pid;
	u64 inode;

	if (!holders->locks)
		holders->locks = file_read(NULL, "/proc/locks") ?: xformat("\n");
	text = xformat("%s", holders->locks);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (!parse_lock(line, &pid, &inode))
			continue;
		if (!strstr(line, "->")) {
			owner = pid;
		} else if (inode == sleeper->call.id && (pid == sleeper->member.pid || pid < 0)) {
			if (owner > 0)
				set_holder(holder, owner);
			return;
		}
	}
}

static u64 end_key(struct holders *holders, const char *link, bool writes)
{
	return 2ULL * interner_add_text(&holders->pipes, link) + writes;
}

static void add_end(struct holders *holders, u64 key, u32 pid)
{
	u64 known = map_get(&holders->pipe_ends, key);

	/* A shell that has yet to close its copy is older than the command that it was for. */
	if ((u32)known != pid)
		map_set(&holders->pipe_ends, key, known << 32 | pid);
}

/* A link's own permissions tell how the descriptor was opened. Returns how many there were. */
static size_t list_descriptors(struct holders *holders, u32 pid)
{
	auto_free char *folder = xformat("/proc/%u/fd", pid);
	u32_vec fds = {};
	size_t count;

	dir_list_numbers(folder, &fds);
	count = fds.count = MIN(fds.count, MAX_DESCRIPTORS);
	vec_for_each(fd, &fds) {
		auto_free char *path = xformat("%s/%u", folder, *fd);
		auto_free char *link = file_read_link("%s", path);
		struct stat status;

		if (!link || (*link != '/' && *link != 'p') || lstat(path, &status))
			continue;
		if (status.st_mode & S_IRUSR)
			add_end(holders, end_key(holders, link, false), pid);
		if (status.st_mode & S_IWUSR)
			add_end(holders, end_key(holders, link, true), pid);
	}
	vec_deinit(&fds);
	return count;
}

static void list_pipes(struct holders *holders)
{
	struct map listed = {};
	u32_vec pids = {};
	size_t count = 0;

	vec_for_each(member, holders->members)
		*vec_push(&pids) = member->pid;
	dir_list_numbers("/proc", &pids);
	map_set(&listed, getpid(), 1);
	vec_for_each(pid, &pids) {
		if (count < MAX_DESCRIPTORS && !map_get(&listed, *pid))
			count += list_descriptors(holders, *pid);
		map_set(&listed, *pid, 1);
	}
	holders->pipes_listed = true;
	map_deinit(&listed);
	vec_deinit(&pids);
}

void holders_of_pipe(struct holders *holders, const struct sleeper *sleeper, struct holder *holder)
{
	auto_free char *unnamed = xformat("pipe:[%llu]", sleeper->call.id);
	u64 pids;

	if (sleeper->fd < 0)
		return;
	if (!holders->pipes_listed)
		list_pipes(holders);
	pids = map_get(&holders->pipe_ends, end_key(holders, sleeper->name ?: unnamed,
						    !(sleeper->call.flags & WPLAT_CALL_WRITES)));
	/* The sleeper's own process is the answer only if there is no other. */
	if ((u32)pids == sleeper->member.pid && pids >> 32)
		pids >>= 32;
	if (pids)
		set_holder(holder, (u32)pids);
}

void holders_deinit(struct holders *holders)
{
	free(holders->locks);
	interner_deinit(&holders->pipes);
	map_deinit(&holders->pipe_ends);
	map_deinit(&holders->by_own_tids);
}
