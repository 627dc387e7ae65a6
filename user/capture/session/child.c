// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/session/child.h"
#include "util/file.h"
#include "util/stall.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

__attribute__((noreturn)) static void hold_and_run(int channel, char **args,
						   const sigset_t *signal_mask,
						   const struct invoker *user)
{
	int code = user && invoker_become(user) ? errno : 0;
	char go;

	/* The moment before exec is the command's too. */
	prctl(PR_SET_NAME, path_basename(args[0]));
	if (send(channel, &code, sizeof(code), MSG_NOSIGNAL) < 0 || read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_SETMASK, signal_mask, NULL);
	execvp(args[0], args);
	code = errno;
	send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

struct error *child_init(struct child *child, char **args, const sigset_t *signal_mask,
			 const struct invoker *user)
{
	int ends[2], code;

	*child = (struct child){ .channel = -1, .args = args };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_from_errno("cannot start the command");
	child->channel = ends[0];
	child->pid = fork();
	if (!child->pid) {
		close(ends[0]);
		hold_and_run(ends[1], args, signal_mask, user);
	}
	close(ends[1]);
	if (child->pid < 0) {
		child->pid = 0;
		return error_from_errno("cannot start the command");
	}
	/* If our parent had it ignored, there would be no status to collect. */
	signal(SIGCHLD, SIG_DFL);
	if (read(child->channel, &code, sizeof(code)) <= 0)
		return error_create("the command died before it ran");
	errno = code;
	return code ? error_remedy(
			      error_from_errno("cannot run the command as the user who ran sudo"),
			      "run it as root, with --keep-root") :
		      NULL;
}

struct error *child_release(struct child *child)
{
	auto_close int channel = child->channel;
	struct error *error;
	int code;

	child->channel = -1;
	/* If exec hangs on a file server, the recording goes on, and any failure is a status. */
	if (send(channel, "", 1, MSG_NOSIGNAL) != 1 || !stall_wait_for(channel, child->pid) ||
	    read(channel, &code, sizeof(code)) <= 0)
		return NULL;
	child_reap(child, true);
	errno = code;
	if (code != ENOENT)
		return error_remedy(error_from_errno("cannot run %s", child->args[0]),
				    "check that it is a program that you may execute");
	error = error_create("cannot run %s: command not found", child->args[0]);
	if (strchr(child->args[0], ' '))
		return error_remedy(
			error,
			"give each argument as a word of its own, or use: -- sh -c 'COMMAND'");
	return error_remedy(error, "check the spelling and PATH, or give its full path");
}

void child_abandon(struct child *child)
{
	if (child->channel < 0)
		return;
	close(child->channel);
	child->channel = -1;
	child_reap(child, true);
}

bool child_reap(struct child *child, bool block)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, block ? 0 : WNOHANG) == child->pid) {
		child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
		child->pid = 0;
	}
	return !child->pid;
}
