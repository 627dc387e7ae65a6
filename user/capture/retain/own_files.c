// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/retain/own_files.h"
#include "store/format.h"
#include "store/segment_name.h"

static int is_numbered(const struct dirent *entry)
{
	u64 recorded_ms;

	return !!segment_name_parse(entry->d_name, &recorded_ms);
}

static int compare_names(const struct dirent **one, const struct dirent **other)
{
	return strcmp((*one)->d_name, (*other)->d_name);
}

void own_names_list(int folder, name_vec *names)
{
	auto_free struct dirent **entries = NULL;
	int count = scandirat(folder, ".", &entries, is_numbered, compare_names);

	for (int i = 0; i < count; i++) {
		*vec_push(names) = xformat("%s", entries[i]->d_name);
		free(entries[i]);
	}
}

void own_names_deinit(name_vec *names)
{
	vec_for_each(name, names)
		free(*name);
	vec_deinit(names);
}

/* Not every file system has owners, and root can still read what stays root's. */
static int give(int fd, const struct invoker *owner)
{
	if (fd >= 0 && owner && fchown(fd, owner->uid, owner->gid))
		errno = 0;
	return fd;
}

int own_file_create(int folder, const char *name, const struct invoker *owner)
{
	return give(openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), owner);
}

int own_folder_open(int parent, const char *name)
{
	return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int own_folder_make(int parent, const char *name, const struct invoker *owner)
{
	if (!mkdirat(parent, name, 0700))
		return give(own_folder_open(parent, name), owner);
	return errno == EEXIST ? own_folder_open(parent, name) : -1;
}

int own_segment_open(int folder, const char *name)
{
	char magic[sizeof(FORMAT_MAGIC) - 1];
	struct stat status;
	ssize_t size;
	int fd;

	if (!segment_name_is_valid(name) || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status.st_mode))
		return -1;
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	size = fd < 0 ? -1 : pread(fd, magic, sizeof(magic), 0);
	/* A recorder that was killed may have written less than that, or nothing. */
	if (size >= 0 && !memcmp(magic, FORMAT_MAGIC, size))
		return fd;
	close_indirect(&fd);
	return -1;
}

void own_segment_remove(int folder, const char *name)
{
	auto_close int fd = own_segment_open(folder, name);

	if (fd >= 0)
		unlinkat(folder, name, 0);
}
