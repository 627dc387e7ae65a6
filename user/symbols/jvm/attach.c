// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "symbols/jvm/attach.h"
#include "util/cursor.h"
#include "util/file.h"
#include "util/path_walk.h"
#include "util/proc.h"
#include "util/stall.h"

#define FIRST_VERSION_WITH_MAPS 16
#define LISTEN_PATIENCE NS_PER_S
#define POLL_MICROSECONDS 5000
#define MAX_COUNTERS_BYTES (256 << 10)
#define COUNTERS_MAGIC 0xc0c0feca
#define COUNTERS_FOLDER "/hsperfdata_"
#define STALL_KEY(pid) (1ULL << 63 | (pid))

struct request {
	u32 pid;
	bool done;
};

struct listener {
	u32 pid;
	u32 own_pid;
	uid_t uid;
	gid_t gid;
	int pidfd;
	int tmp;
	bool may_signal;
};

/* The value of one of the text counters that jstat reads, or "". */
static const char *counter_text(struct cursor all, const char *wanted)
{
	struct cursor header = all;

	if (cursor_u32(&header) != COUNTERS_MAGIC)
		return "";
	cursor_take(&header, 20);
	cursor_take(&all, cursor_u32(&header));
	while (all.left) {
		struct cursor fields = all, name = cursor_take(&all, cursor_u32(&fields));
		struct cursor value = name;

		if (!name.left)
			break;
		cursor_take(&name, cursor_u32(&fields));
		cursor_take(&fields, 8);
		cursor_take(&value, cursor_u32(&fields));
		if (!strcmp(cursor_text(&name), wanted))
			return cursor_text(&value);
	}
	return "";
}

/* With attaching turned off, it would answer the signal by printing all its threads' stacks. */
static bool says_it_would_listen(u32 pid, char *maps)
{
	auto_free u8 *bytes = xcalloc_array(MAX_COUNTERS_BYTES, 1);
	auto_close int handle = -1, fd = -1;
	auto_free char *path = NULL;
	struct cursor counters;
	ssize_t size;

	/* Tools such as jps map other JVMs' counters too, to read them. */
	for (char *line; !path && (line = strsep(&maps, "\n"));) {
		const char *folder = strstr(line, COUNTERS_FOLDER);

		if (folder && strstr(line, " rw-s "))
			path = xformat("/tmp%s", folder);
	}
	if (!path)
		return false;
	handle = path_walk(pid, path, NULL);
	fd = file_reopen_regular(handle);
	size = read(fd, bytes, MAX_COUNTERS_BYTES);
	counters = cursor_over(bytes, MAX(size, 0));
	return *counter_text(counters, "sun.rt.jvmCapabilities") == '1' &&
	       strtoul(counter_text(counters, "java.property.java.vm.specification.version"), NULL,
		       10) >= FIRST_VERSION_WITH_MAPS;
}

static bool has_signal_thread(u32 pid)
{
	auto_free char *path = xformat("/proc/%u/task", pid);
	u32_vec tids = {};
	bool found = false;

	dir_list_numbers(path, &tids);
	for (size_t i = 0; !found && i < tids.count; i++) {
		auto_free char *name = file_read(NULL, "%s/%u/comm", path, tids.at[i]);

		found = name && !strcmp(name, "Signal Dispatch\n");
	}
	vec_deinit(&tids);
	return found;
}

/* A program that only embeds a JVM may have a use of its own for the signal. */
static bool may_be_signalled(u32 pid, const char *status)
{
	auto_free char *maps = file_read(NULL, "/proc/%u/maps", pid);
	const char *caught = strstr(status, "\nSigCgt:");

	return caught && strtoull(caught + strlen("\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1 &&
	       maps && strstr(maps, "/libjli.so") && has_signal_thread(pid) &&
	       says_it_would_listen(pid, maps);
}

static u32 effective_id(const char *status, const char *label)
{
	char *at = strstr(status, label);

	if (!at)
		return ~0U;
	strtoul(at + strlen(label), &at, 10);
	return strtoul(at, NULL, 10);
}

/* The descriptor comes first, so that no signal can reach a later process with this id. */
static bool find_listener(struct listener *listener, u32 pid)
{
	auto_free char *status = NULL;
	struct proc_status ids;

	*listener = (struct listener){ .pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0) };
	status = file_read(NULL, "/proc/%u/status", pid);
	if (listener->pidfd < 0 || !status || !proc_read_status(pid, &ids) || ids.ended ||
	    ids.state == 'T' || ids.state == 't')
		return false;
	listener->own_pid = ids.own_tgid;
	listener->uid = effective_id(status, "\nUid:");
	listener->gid = effective_id(status, "\nGid:");
	listener->tmp = path_walk(pid, "/tmp", NULL);
	listener->may_signal = may_be_signalled(pid, status);
	return listener->tmp >= 0;
}

/* The JVM heeds only its own user, and that user's folders are touched with no more rights. */
static bool become_its_user(const struct listener *listener)
{
	if (geteuid() == listener->uid && getegid() == listener->gid)
		return true;
	return !setgroups(0, NULL) && !setgid(listener->gid) && !setuid(listener->uid);
}

/* Anyone can make a socket of that name, so its other end must be the process itself. */
static int connect_to(const struct listener *listener)
{
	auto_free char *name = xformat(".java_pid%u", listener->own_pid);
	auto_close int handle = openat(listener->tmp, name, O_PATH | O_NOFOLLOW);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct stat status;
	struct ucred peer;
	int fd;

	if (fstat(handle, &status) || !S_ISSOCK(status.st_mode) || status.st_uid != listener->uid)
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", handle);
	fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	    (u32)peer.pid == listener->pid)
		return fd;
	close_indirect(&fd);
	return -1;
}

/* If the JVM is slow the file stays, since without it the signal would ask for a thread dump. */
static int start_listener(const struct listener *listener)
{
	auto_free char *name = xformat(".attach_pid%u", listener->own_pid);
	u64 deadline = clock_now() + LISTEN_PATIENCE;
	auto_free char *socket_name = xformat(".java_pid%u", listener->own_pid);
	auto_close int file = -1;
	int fd = -1;

	/* If either file is there, it is listening already, or has been told to. */
	if (faccessat(listener->tmp, socket_name, F_OK, AT_SYMLINK_NOFOLLOW))
		file = openat(listener->tmp, name, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (file < 0)
		return -1;
	if (syscall(SYS_pidfd_send_signal, listener->pidfd, SIGQUIT, NULL, 0)) {
		unlinkat(listener->tmp, name, 0);
		return -1;
	}
	while ((fd = connect_to(listener)) < 0 && clock_now() < deadline)
		usleep(POLL_MICROSECONDS);
	return fd;
}

/* A request is a version, a command and three arguments. The answer begins with a status. */
static bool ask(int fd)
{
	static const char request[] = "1\0jcmd\0Compiler.perfmap\0\0";
	char answer[256];
	ssize_t size;

	if (send(fd, request, sizeof(request), MSG_NOSIGNAL) != sizeof(request))
		return false;
	size = recv(fd, answer, sizeof(answer), MSG_WAITALL);
	return size >= 2 && !memcmp(answer, "0\n", 2);
}

static void run_request(void *data)
{
	struct request *request = data;
	auto_free char *trigger = NULL;
	struct listener listener;
	auto_close int fd = -1;

	if (!find_listener(&listener, request->pid) || !become_its_user(&listener))
		return;
	fd = connect_to(&listener);
	if (fd < 0 && listener.may_signal)
		fd = start_listener(&listener);
	if (fd < 0)
		return;
	trigger = xformat(".attach_pid%u", listener.own_pid);
	unlinkat(listener.tmp, trigger, 0);
	request->done = ask(fd);
}

bool jvm_ask_for_map(u32 pid)
{
	struct request request = { .pid = pid };

	return stall_call_in_process(STALL_KEY(pid), run_request, &request, sizeof(request), -1) &&
	       request.done;
}
