// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/message.h"
#include "cmd/watchdog.h"
#include "render/format/style.h"
#include "util/output_wait.h"
#include "util/thread.h"

#define TICK (250 * NS_PER_MS)
#define STREAM_PATIENCE (3 * NS_PER_S)
/* A busy disk can hold up a write for many seconds, and then take it. */
#define FILE_PATIENCE (30 * NS_PER_S)

static struct {
	const char *path;
	sigset_t stops;
	_Atomic u64 deadline;
	_Atomic u64 patience; /* 0 until the output is open */
	_Atomic pid_t command;
	atomic_bool signalled;
} watchdog;

static int pending_stop(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (int number = 1; number < SIGRTMIN; number++)
		if (sigismember(&pending, number) && sigismember(&watchdog.stops, number))
			return number;
	return 0;
}

static void give_up(int signal_number, u64 waited)
{
	const char *name = watchdog.path ?: "standard output";

	if (signal_number && watchdog.command)
		kill(watchdog.command, signal_number);
	message_error(error_remedy(
		error_create("gave up on %s, which %s for %s", name,
			     watchdog.patience ? "took nothing" : "would not open",
			     style_time(waited).text),
		"a pipe needs a reader, and a file a server that answers; or use -o FILE"));
	_exit(EXIT_FAILURE);
}

static void *watch(void *unused)
{
	for (bool told = false;; usleep(TICK / 1000)) {
		u64 waited = output_wait_ns();
		int signal_number = waited > TICK ? pending_stop() : 0;
		/* Whoever reads standard output may be a person with a pager. */
		bool overdue = watchdog.path && clock_now() > watchdog.deadline;

		if (waited > MAX(watchdog.patience, TICK) &&
		    (signal_number || watchdog.signalled || overdue))
			give_up(signal_number, waited);
		if (!told && !watchdog.patience && waited > NS_PER_S) {
			message_note("waiting for %s to open; a FIFO needs a reader",
				     watchdog.path);
			told = true;
		}
	}
	return NULL;
}

struct error *watchdog_start(const struct signals *signals, const char *path, u64 duration)
{
	pthread_t thread;

	watchdog.path = path;
	watchdog.stops = signals->stops;
	watchdog.deadline = duration ? clock_now() + MAX(duration, STREAM_PATIENCE) : UINT64_MAX;
	watchdog.patience = path ? 0 : STREAM_PATIENCE;
	/* Otherwise ncurses' handler for Ctrl-Z could run here, while the main thread draws. */
	errno = thread_start_without_signals(&thread, 0, watch, NULL) ?: pthread_detach(thread);
	return errno ? error_from_errno("cannot start a thread") : NULL;
}

void watchdog_note_open(int fd)
{
	struct stat status;
	bool is_file = !fstat(fd, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));

	watchdog.patience = is_file ? FILE_PATIENCE : STREAM_PATIENCE;
}

void watchdog_note_run(u64 deadline, pid_t command)
{
	watchdog.deadline = deadline;
	watchdog.command = command;
}

void watchdog_note_signal(void)
{
	watchdog.signalled = true;
}
