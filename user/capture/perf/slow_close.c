// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/perf/slow_close.h"
#include "util/close_range.h"
#include "util/file.h"
#include "util/lease.h"
#include "util/map.h"

#define PATIENCE_MS 1000

static void close_all(const u32_vec *fds)
{
	vec_for_each(fd, fds)
		close((int)*fd);
}

/* It must hold nothing else open, such as a pipe that someone is reading to its end. */
__attribute__((noreturn)) static void close_in_child(const u32_vec *fds, const struct map *kept,
						     u32 highest, int channel)
{
	char nothing;

	prctl(PR_SET_NAME, "wplat-unprobe");
	for (u32 fd = 0; fd < highest; fd++)
		if (!map_get(kept, fd))
			close((int)fd);
	close_descriptors(highest + 1, ~0U);
	/* The work falls to whoever closes a file last, so the parent goes first. */
	if (read(channel, &nothing, 1) >= 0)
		close_all(fds);
	_exit(0);
}

/* Nobody may write over a file until its probes have gone. */
static void keep_leases(struct map *kept, u32 *highest)
{
	u32_vec all = {};

	dir_list_numbers("/proc/self/fd", &all);
	vec_for_each(fd, &all) {
		if (!lease_was_asked_for((int)*fd))
			continue;
		map_set(kept, *fd, 1);
		*highest = MAX(*highest, *fd);
	}
	vec_deinit(&all);
}

void slow_close(const u32_vec *fds)
{
	struct map kept = {};
	int ends[2];
	u32 highest;
	pid_t child;

	if (!fds->count || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		close_all(fds);
		return;
	}
	highest = ends[1];
	map_set(&kept, ends[1], 1);
	vec_for_each(fd, fds) {
		map_set(&kept, *fd, 1);
		highest = MAX(highest, *fd);
	}
	keep_leases(&kept, &highest);
	child = fork();
	if (!child)
		close_in_child(fds, &kept, highest, ends[1]);
	close(ends[1]);
	close_all(fds);
	shutdown(ends[0], SHUT_WR);
	if (child > 0 &&
	    poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, PATIENCE_MS) > 0)
		waitpid(child, NULL, 0);
	close(ends[0]);
	map_deinit(&kept);
}
