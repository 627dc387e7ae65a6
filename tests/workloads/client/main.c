// SPDX-License-Identifier: GPL-2.0-only
/*
 * A client of wplat.ko that sends what it is told to, right or wrong. It shares nothing with the
 * tool but the headers. Each argument is a step, and each step prints one line of JSON.
 *
 *	open, close, use FD	choose the file that later steps work on
 *	create, configure, start, stop, watch, python, list, command N
 *				followed by NAME=VALUE[,VALUE...], raw=TYPE,BYTES, version=N or nofd;
 *				a value that starts with a slash is opened and sent as a descriptor
 *	probe			the same, and for each probe, as far as it needs:
 *				at=OFFSET,ROLE,SPAN,SEMAPHORE,FLAGS,REGISTER,BYTES,COPIES (4 bytes apart)
 *	map			map every ring
 *	mmap PAGE PAGES SHARED	try one mapping
 *	read BYTES		try one read
 *	log FILE		from now on, write each wait, sample and span to FILE as a line of JSON
 *	follow COMMAND		run it, and record until it ends
 *	record MS		drain the rings and take checkpoints
 *	poll MS			wait to be woken; ETIMEDOUT if that does not happen
 *	scribble MS		write noise over the rings and their control pages
 *	finish			read to the end, and print the totals
 *	fail N			fail the Nth allocation in the next request or read
 *	fuzz SEED COUNT		send damaged requests until COUNT have been refused
 *	fuzz_python SEED COUNT PROGRAM LAYOUT
 *				send COUNT damaged layouts for PROGRAM, and record with each one taken
 *	fuzz_probes SEED COUNT PROGRAM
 *				as fuzz, for PROBE; nothing may be running PROGRAM
 *	load FILE [PARAMETERS], unload
 *	sleep MS, sh COMMAND
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

struct recording rec = { .fd = -1 };
unsigned short seed[3];

__u64 random_below(__u64 limit)
{
	return nrand48(seed) % limit;
}

__u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

__u64 next_number(char **words)
{
	const char *word = strsep(words, " ,");
	char *end = NULL;
	__u64 number = word ? strtoull(word, &end, 0) : 0;

	if (end == word || *end)
		errx(2, "a number is missing");
	return number;
}

int open_to_read(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* Leaves any earlier file open. Children inherit them all. */
static int step_open(char *words)
{
	free(rec.scopes);
	free(rec.waited);
	rec = (struct recording){ .fd = open("/dev/" WPLAT_NAME, O_RDWR) };
	if (rec.fd < 0)
		return errno;
	printf(", \"fd\": %d", rec.fd);
	return 0;
}

static int step_use(char *words)
{
	rec.fd = (int)next_number(&words);
	return 0;
}

static int step_close(char *words)
{
	unmap_rings();
	return close(rec.fd) ? errno : 0;
}

/* poll() looks once more when its time is up, so its result alone would hide a lost wake-up. */
static int step_poll(char *words)
{
	struct pollfd file = { .fd = rec.fd, .events = POLLIN | POLLPRI };
	__u64 began = now_ms(), patience = next_number(&words);

	drain_rings();
	if (poll(&file, 1, (int)patience) < 0)
		return errno;
	return now_ms() - began < patience ? 0 : ETIMEDOUT;
}

static int step_record(char *words)
{
	__u64 due = now_ms(), end = due + next_number(&words);
	int error = 0;

	do {
		struct pollfd file = { .fd = rec.fd, .events = POLLIN | POLLPRI };

		if (poll(&file, 1, CHECKPOINT_MS / 4) < 0)
			return errno;
		drain_rings();
		if ((file.revents & POLLPRI) || now_ms() >= due) {
			error = read_checkpoint();
			due = now_ms() + CHECKPOINT_MS;
		}
	} while (!error && now_ms() < end);
	return error;
}

/* On a debug kernel, starting insmod and rmmod would take far longer than their work does. */
static int step_load(char *words)
{
	int fd = open_to_read(strsep(&words, " "));
	int error = syscall(SYS_finit_module, fd, words ?: "", 0) ? errno : 0;

	close(fd);
	family = 0;
	return error;
}

static int step_unload(char *words)
{
	return syscall(SYS_delete_module, WPLAT_NAME, O_NONBLOCK) ? errno : 0;
}

static int step_sleep(char *words)
{
	return poll(NULL, 0, (int)next_number(&words)) ? errno : 0;
}

static pid_t start_shell(const char *command)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	return child;
}

static int shell_status(int status)
{
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* What the command prints comes before this step's own line. */
static int run_shell(const char *command)
{
	int status;

	if (waitpid(start_shell(command), &status, 0) < 0)
		err(1, "sh");
	return shell_status(status);
}

/* The command must print nothing. */
static int step_follow(char *words)
{
	pid_t child = start_shell(words);
	int status = 0, error = 0;

	while (!error && !waitpid(child, &status, WNOHANG))
		error = step_record((char[]){ "100" });
	return error ?: shell_status(status);
}

static const struct step {
	const char *name;
	int (*run)(char *words);
	__u8 command;
} steps[] = {
	{ "create", .command = WPLAT_CMD_CREATE },
	{ "configure", .command = WPLAT_CMD_CONFIGURE },
	{ "start", .command = WPLAT_CMD_START },
	{ "stop", .command = WPLAT_CMD_STOP },
	{ "watch", .command = WPLAT_CMD_WATCH },
	{ "python", .command = WPLAT_CMD_PYTHON },
	{ "probe", .command = WPLAT_CMD_PROBE },
	{ "list", .command = WPLAT_CMD_LIST },
	{ "command", .run = step_command },
	{ "open", .run = step_open },
	{ "use", .run = step_use },
	{ "close", .run = step_close },
	{ "map", .run = step_map },
	{ "mmap", .run = step_mmap },
	{ "read", .run = step_read },
	{ "log", .run = step_log },
	{ "follow", .run = step_follow },
	{ "record", .run = step_record },
	{ "poll", .run = step_poll },
	{ "scribble", .run = step_scribble },
	{ "finish", .run = step_finish },
	{ "fail", .run = step_fail },
	{ "fuzz", .run = step_fuzz },
	{ "fuzz_python", .run = step_fuzz_python },
	{ "fuzz_probes", .run = step_fuzz_probes },
	{ "load", .run = step_load },
	{ "unload", .run = step_unload },
	{ "sleep", .run = step_sleep },
};

static void run_step(char *words)
{
	const char *name = strsep(&words, " ");
	const struct step *step = steps;
	int error;

	if (!strcmp(name, "sh") && words) {
		printf("{\"step\": \"sh\", \"error\": %d}\n", run_shell(words));
		return;
	}
	while (strcmp(step->name, name) != 0)
		if (++step == steps + ARRAY_SIZE(steps))
			errx(2, "there is no step %s", name);
	injected = false;
	printf("{\"step\": \"%s\"", name);
	error = step->run ? step->run(words) : send_command(step->command, words);
	printf(", \"injected\": %s, \"error\": %d}\n", injected ? "true" : "false", error);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	open_socket();
	for (int i = 1; i < argc; i++)
		run_step(argv[i]);
	return 0;
}
