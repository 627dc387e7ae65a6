// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/output.h"

static struct error *cannot_write(const char *path)
{
	return error_remedy(error_from_errno("cannot write %s", path),
			    "name a file in a folder that you can write to, with -o FILE");
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISDIR(status.st_mode);
}

struct error *output_init(struct output *output, const char *path)
{
	auto_free char *old = xformat("%s.old", path);
	struct stat status;
	bool exists = !stat(path, &status);

	*output = (struct output){ .fd = -1, .path = path };
	/* The kernel may refuse to follow a link that another user has left. */
	if (!exists && errno != ENOENT)
		return cannot_write(path);
	/*
	 * A device or a pipe is written to as it is. A folder fails here. Only with O_CREAT does the
	 * kernel refuse another user's FIFO in a sticky folder.
	 */
	if (!*path || (exists && !S_ISREG(status.st_mode))) {
		output->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
		return output->fd < 0 ? cannot_write(path) : NULL;
	}
	if (exists && access(path, W_OK) && status.st_uid == geteuid())
		return cannot_write(path);
	if (exists && is_folder(old)) {
		errno = EISDIR;
		return cannot_write(old);
	}
	output->temporary = xformat("%s.XXXXXX", path);
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	return output->fd < 0 ? cannot_write(path) : NULL;
}

struct error *output_publish(struct output *output)
{
	auto_free char *old = xformat("%s.old", output->path);
	auto_free char *temporary = output->temporary;

	output->temporary = NULL;
	if (temporary &&
	    ((rename(output->path, old) && errno != ENOENT) || rename(temporary, output->path)))
		return error_remedy(error_from_errno("cannot replace %s", output->path),
				    "the new recording is in %s", temporary);
	return NULL;
}

void output_deinit(struct output *output)
{
	if (output->fd >= 0) {
		if (output->temporary)
			unlink(output->temporary);
		close(output->fd);
	}
	free(output->temporary);
}
