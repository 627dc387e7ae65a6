// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/destination.h"
#include "util/file.h"

/* The new file, until it takes the target's place. It is here for the signal handler. */
static char *volatile temporary;

static void remove_and_die(int number)
{
	if (temporary)
		unlink(temporary);
	raise(number);
}

static void guard_temporary(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND }, old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
	signal(SIGXFSZ, SIG_IGN); /* the write fails instead */
}

static void forget_temporary(struct destination *destination)
{
	char *name = temporary;

	temporary = NULL;
	free(name);
	free(destination->target);
	destination->target = NULL;
}

static struct error *cannot_write(const char *path)
{
	return error_remedy(error_from_errno("cannot write %s", path),
			    "name another file with -o FILE");
}

/* "-" is the descriptor @standard. */
static bool look_up(const char *path, int standard, struct stat *status)
{
	return !(strcmp(path, "-") != 0 ? stat(path, status) : fstat(standard, status));
}

static bool is_same_file(const struct stat *status, const char *path, int standard)
{
	struct stat other;

	return look_up(path, standard, &other) && status->st_dev == other.st_dev &&
	       status->st_ino == other.st_ino;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

static struct error *open_temporary(struct destination *destination, mode_t mode)
{
	struct error *error;
	int fd;

	temporary = xformat("%s.XXXXXX", destination->target);
	guard_temporary();
	fd = mkostemp(temporary, O_CLOEXEC);
	destination->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (destination->file) {
		fchmod(fd, mode); /* not every file system has modes */
		return NULL;
	}
	error = cannot_write(destination->path);
	if (fd >= 0)
		unlink(temporary);
	close_indirect(&fd);
	forget_temporary(destination);
	return error;
}

/*
 * The kernel follows the links and says where they led. It applies the checks on other users' links
 * and files that it would for a shell's ">", some of which depend on O_CREAT.
 */
static char *resolve(const char *path)
{
	auto_close int fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);

	return fd < 0 ? NULL : file_read_link("/proc/self/fd/%d", fd);
}

struct error *destination_check(const char *path, const char *input)
{
	struct stat status;

	if (!look_up(path, STDOUT_FILENO, &status) || !S_ISREG(status.st_mode) ||
	    !is_same_file(&status, input, STDIN_FILENO))
		return NULL;
	return error_remedy(error_create("%s is the recording that is being read",
					 strcmp(path, "-") != 0 ? path : "standard output"),
			    "name another file with -o FILE");
}

struct error *destination_open(struct destination *destination, const char *path, const char *input)
{
	struct error *error = destination_check(path, input);
	struct stat status = {};
	bool exists = look_up(path, STDOUT_FILENO, &status);

	*destination = (struct destination){ .path = path };
	if (error)
		return error;
	if (!exists && errno != ENOENT)
		return cannot_write(path);
	/* The second test finds /dev/stdout, which may be appending to a file. */
	if (!strcmp(path, "-") || (exists && is_same_file(&status, "-", STDOUT_FILENO))) {
		destination->file = stdout;
		return NULL;
	}
	/* A device or a pipe is written to as it is. A folder fails here. */
	if (!*path || (exists && !S_ISREG(status.st_mode))) {
		destination->file = fopen(path, "we");
		return destination->file ? NULL : cannot_write(path);
	}
	destination->target = exists ? resolve(path) : xformat("%s", path);
	if (!destination->target)
		return cannot_write(path);
	return open_temporary(destination, exists ? status.st_mode & ACCESSPERMS : new_file_mode());
}

void destination_abandon(struct destination *destination)
{
	if (temporary)
		unlink(temporary);
	forget_temporary(destination);
}

struct error *destination_close(struct destination *destination)
{
	struct error *error = NULL;
	bool failed;

	if (destination->file == stdout) /* main() checks it */
		return NULL;
	failed = ferror(destination->file);
	if (fclose(destination->file) || failed ||
	    (temporary && rename(temporary, destination->target)))
		error = cannot_write(destination->path);
	if (error && temporary)
		unlink(temporary);
	forget_temporary(destination);
	return error;
}
