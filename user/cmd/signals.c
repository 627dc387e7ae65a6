// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/signals.h"

struct error *signals_init(struct signals *signals, bool with_copies)
{
	struct sigaction hangup;
	sigset_t taken, blocked;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGQUIT);
	sigaddset(&taken, SIGTERM);
	/* Under nohup it stays ignored. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	signals->stops = taken;
	sigaddset(&taken, SIGCHLD);
	if (with_copies)
		sigaddset(&taken, SIGUSR2);
	/* With these two blocked, a write fails instead. */
	blocked = taken;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &signals->original);
	signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals->fd < 0 ? error_from_errno("cannot wait for signals") : NULL;
}

bool signals_take(struct signals *signals, struct child *child)
{
	struct signalfd_siginfo info;
	bool end = false;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			child_reap(child, false);
			continue;
		}
		if (info.ssi_signo == SIGUSR2) {
			signals->wants_copy = true;
			continue;
		}
		end = true;
		/* What is typed at the terminal has reached the command too. */
		if (child->pid && (info.ssi_code != SI_KERNEL || info.ssi_signo == SIGHUP))
			kill(child->pid, (int)info.ssi_signo);
	}
	return end;
}

bool signals_wait_for(struct signals *signals, struct child *child)
{
	bool end = false;

	while (child->pid) {
		poll(&(struct pollfd){ .fd = signals->fd, .events = POLLIN }, 1, -1);
		end |= signals_take(signals, child);
	}
	return end;
}
