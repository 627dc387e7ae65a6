// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/file.h"
#include "util/mounts.h"
#include "util/path_root.h"
#include "util/path_walk.h"
#include "util/proc.h"

#define MAX_LINKS 40

struct walk {
	u32 pid;
	u64 *server;
	int root;
	int at;
	u32 depth; /* below a process's root; the kernel keeps ".." inside ours */
	u32 nr_links;
	char *path;
	char *rest; /* of the path */
};

/* These return 0 or an error number. */

static int move_to(struct walk *walk, int handle)
{
	if (handle < 0)
		return errno;
	close_indirect(&walk->at);
	walk->at = handle;
	if (!walk->server)
		return 0;
	*walk->server = mount_server_of(handle, walk->pid);
	return *walk->server ? EWOULDBLOCK : 0;
}

static int follow(struct walk *walk, int link, uid_t owner)
{
	char target[PATH_MAX], *path;
	ssize_t length;

	if ((owner && owner != geteuid()) || ++walk->nr_links > MAX_LINKS)
		return ELOOP;
	length = readlinkat(link, "", target, sizeof(target));
	if (length <= 0)
		return ENOENT;
	path = xformat("%.*s/%s", (int)length, target, walk->rest ?: "");
	free(walk->path);
	walk->rest = walk->path = path;
	if (*path != '/')
		return 0;
	walk->depth = 0;
	return move_to(walk, fcntl(walk->root, F_DUPFD_CLOEXEC, 0));
}

/* A link such as /proc/PID/root is the kernel's, and its text does not say where it leads. */
static bool is_magic_link(const struct walk *walk, int link)
{
	struct statfs system;

	return !walk->pid && !fstatfs(link, &system) && system.f_type == PROC_SUPER_MAGIC;
}

static int step(struct walk *walk, const char *name)
{
	bool up = !strcmp(name, "..");
	auto_close int link = -1;
	struct statx status;
	int next;

	if (!*name || !strcmp(name, ".") || (up && walk->pid && !walk->depth))
		return 0;
	next = openat(walk->at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (next < 0)
		return errno;
	if (!statx(next, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_UID, &status) &&
	    S_ISLNK(status.stx_mode)) {
		link = next;
		if (!is_magic_link(walk, link))
			return follow(walk, link, status.stx_uid);
		next = openat(walk->at, name, O_PATH | O_CLOEXEC);
	}
	walk->depth += up ? -1 : 1;
	return move_to(walk, next);
}

/* Most paths have no link and stay on one mount, and then one system call does it all. */
static int open_at_once(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve =
					RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV };

	return (int)syscall(__NR_openat2, root, path, &how, sizeof(how));
}

static int open_root(u32 pid)
{
	auto_free char *root = pid ? xformat("/proc/%u/root", pid) : NULL;

	return open(root ?: "/", O_PATH | O_CLOEXEC);
}

void path_root_init(struct path_root *root, u32 pid, bool local_only)
{
	*root = (struct path_root){ .pid = pid, .fd = open_root(pid) };
	if (root->fd < 0 && pid) {
		root->pid = proc_surviving_thread(pid) ?: pid;
		root->fd = open_root(root->pid);
	}
	root->failure = root->fd < 0 ? errno : 0;
	if (root->fd >= 0 && local_only)
		root->server = mount_server_of(root->fd, root->pid);
}

void path_root_deinit(struct path_root *root)
{
	close_indirect(&root->fd);
}

static int walk_in_steps(const struct path_root *root, const char *path, u64 *server)
{
	struct walk walk = { .pid = root->pid, .server = server, .root = root->fd };
	int code;

	walk.rest = walk.path = xformat("%s", path);
	walk.at = fcntl(root->fd, F_DUPFD_CLOEXEC, 0);
	code = walk.at < 0 ? errno : 0;
	while (!code && walk.rest)
		code = step(&walk, strsep(&walk.rest, "/"));
	free(walk.path);
	if (!code)
		return walk.at;
	close_indirect(&walk.at);
	errno = code;
	return -1;
}

int path_root_walk(const struct path_root *root, const char *path, u64 *server)
{
	auto_free char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
	auto_free char *whole = *path == '/' ? NULL : xformat("%s/%s", folder ?: "", path);
	int handle;

	if (server && !root->failure)
		*server = root->server;
	if (root->failure || root->server) {
		errno = root->failure ?: EWOULDBLOCK;
		return -1;
	}
	handle = open_at_once(root->fd, whole ?: path);
	return handle >= 0 || errno == ENOENT ? handle : walk_in_steps(root, whole ?: path, server);
}

int path_walk(u32 pid, const char *path, u64 *server)
{
	struct path_root root;
	int handle, code;

	path_root_init(&root, pid, server);
	handle = path_root_walk(&root, path, server);
	code = errno;
	path_root_deinit(&root);
	errno = code;
	return handle;
}

int path_open_regular(const char *path)
{
	auto_close int handle = path_walk(0, path, NULL);

	return handle < 0 ? -1 : file_reopen_regular(handle);
}
