// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "cmd/output_capture.h"
#include "util/file.h"

#define KEPT_BYTES (64 << 10)
/* So much can be printed between two drains without holding the command up. */
#define PIPE_BYTES (1 << 20)

struct error *output_capture_prepare(struct output_capture *capture, struct invocation *invocation)
{
	auto_close int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct error *error;
	int ends[2], saved[3];

	if (nothing < 0 || pipe2(ends, O_CLOEXEC))
		return error_from_errno("cannot take the command's output");
	capture->fd = ends[0];
	fcntl(capture->fd, F_SETFL, O_NONBLOCK);
	fcntl(capture->fd, F_SETPIPE_SZ, PIPE_BYTES);
	for (int fd = 0; fd < 3; fd++) {
		saved[fd] = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
		if (saved[fd] >= 0)
			dup2(fd == STDIN_FILENO ? nothing : ends[1], fd);
	}
	error = invocation_prepare(invocation);
	for (int fd = 0; fd < 3; fd++) {
		if (saved[fd] >= 0)
			dup2(saved[fd], fd);
		close_indirect(&saved[fd]);
	}
	close(ends[1]);
	return error;
}

static void take(struct output_capture *capture)
{
	ssize_t got;

	if (capture->fd < 0)
		return;
	got = read(capture->fd, vec_reserve(&capture->kept, PIPE_BYTES) + capture->kept.count,
		   PIPE_BYTES);
	capture->kept.count += MAX(got, 0);
	if (!got) {
		close(capture->fd);
		capture->fd = -1;
	}
}

void output_capture_drain(struct output_capture *capture)
{
	byte_vec *kept = &capture->kept;
	u8 *start, *line;

	take(capture);
	if (kept->count <= KEPT_BYTES)
		return;
	start = kept->at + kept->count - KEPT_BYTES;
	line = memchr(start, '\n', KEPT_BYTES);
	start = line ? line + 1 : start;
	kept->count -= start - kept->at;
	memmove(kept->at, start, kept->count);
	capture->dropped = true;
}

static void pass_on(struct output_capture *capture)
{
	take(capture);
	file_write_all(STDOUT_FILENO, capture->kept.at, capture->kept.count);
	capture->kept.count = 0;
}

void output_capture_release(struct output_capture *capture, struct invocation *invocation)
{
	if (capture->dropped)
		message_note("this is the end of what %s printed", *invocation->options.command);
	pass_on(capture);
	child_abandon(&invocation->child);
	if (invocation->child.pid && !invocation->interrupted && !invocation->quiet)
		message_note("waiting for %s; Ctrl-C ends it", *invocation->options.command);
	while (invocation->child.pid) {
		poll((struct pollfd[]){ { invocation->signals.fd, POLLIN, 0 },
					{ capture->fd, POLLIN, 0 } },
		     2, -1);
		signals_take(&invocation->signals, &invocation->child);
		pass_on(capture);
	}
	close_indirect(&capture->fd);
	vec_deinit(&capture->kept);
}
