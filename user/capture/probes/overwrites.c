// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probes/overwrites.h"
#include "util/lease.h"
#include "util/mounts.h"

void overwrites_watch(probed_file_vec *files, const struct code_file *file)
{
	int fd;

	/* A server might not answer, and a change that is made there breaks no lease here. */
	if (mount_server_of(file->fd, file->pid))
		return;
	fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	if (fd >= 0)
		*vec_push(files) = (struct probed_file){
			.fd = fd,
			.leased = lease_take(fd),
			.modified = file->status.st_mtim,
			.path = xformat("%s", file->path),
		};
}

static bool is_written(const struct probed_file *file)
{
	struct stat status;

	if (file->leased)
		return lease_has_writer(file->fd);
	return !fstat(file->fd, &status) &&
	       memcmp(&status.st_mtim, &file->modified, sizeof(file->modified)) != 0;
}

const char *overwrites_check(const probed_file_vec *files)
{
	vec_for_each(file, files)
		if (is_written(file))
			return file->path;
	return NULL;
}

void overwrites_deinit(probed_file_vec *files)
{
	vec_for_each(file, files) {
		close_indirect(&file->fd);
		free(file->path);
	}
	vec_deinit(files);
}
