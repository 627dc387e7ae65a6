// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "cmd/muffle.h"
#include "util/file.h"

#define KEPT_BYTES (64 << 10)
/* So much can be printed between two drains without holding the command up. */
#define PIPE_BYTES (1 << 20)

struct error *muffle_prepare(struct muffle *muffle, struct job *job)
{
	auto_close int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct error *error;
	int ends[2], saved[3];

	if (nothing < 0 || pipe2(ends, O_CLOEXEC))
		return error_from_errno("cannot take the command's output");
	muffle->fd = ends[0];
	fcntl(muffle->fd, F_SETFL, O_NONBLOCK);
	fcntl(muffle->fd, F_SETPIPE_SZ, PIPE_BYTES);
	for (int fd = 0; fd < 3; fd++) {
		saved[fd] = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
		if (saved[fd] >= 0)
			dup2(fd == STDIN_FILENO ? nothing : ends[1], fd);
	}
	error = job_prepare(job);
	for (int fd = 0; fd < 3; fd++) {
		if (saved[fd] >= 0)
			dup2(saved[fd], fd);
		close_indirect(&saved[fd]);
	}
	close(ends[1]);
	return error;
}

static void take(struct muffle *muffle)
{
	ssize_t got;

	if (muffle->fd < 0)
		return;
	got = read(muffle->fd, vec_reserve(&muffle->kept, PIPE_BYTES) + muffle->kept.count,
		   PIPE_BYTES);
	muffle->kept.count += MAX(got, 0);
	if (!got) {
		close(muffle->fd);
		muffle->fd = -1;
	}
}

void muffle_drain(struct muffle *muffle)
{
	byte_vec *kept = &muffle->kept;
	u8 *start, *line;

	take(muffle);
	if (kept->count <= KEPT_BYTES)
		return;
	start = kept->at + kept->count - KEPT_BYTES;
	line = memchr(start, '\n', KEPT_BYTES);
	start = line ? line + 1 : start;
	kept->count -= start - kept->at;
	memmove(kept->at, start, kept->count);
	muffle->dropped = true;
}

static void pass_on(struct muffle *muffle)
{
	take(muffle);
	file_write_all(STDOUT_FILENO, muffle->kept.at, muffle->kept.count);
	muffle->kept.count = 0;
}

void muffle_release(struct muffle *muffle, struct job *job)
{
	if (muffle->dropped)
		message_note("this is the end of what %s printed", *job->options.command);
	pass_on(muffle);
	child_abandon(&job->child);
	if (job->child.pid && !job->interrupted && !job->quiet)
		message_note("waiting for %s; Ctrl-C ends it", *job->options.command);
	while (job->child.pid) {
		poll((struct pollfd[]){ { job->signals.fd, POLLIN, 0 }, { muffle->fd, POLLIN, 0 } },
		     2, -1);
		signals_take(&job->signals, &job->child);
		pass_on(muffle);
	}
	close_indirect(&muffle->fd);
	vec_deinit(&muffle->kept);
}
