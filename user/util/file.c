// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define RESERVED_DESCRIPTORS 65536 /* 8 bytes each */

void fclose_indirect(FILE **file)
{
	if (*file)
		fclose(*file);
}

char *file_read(size_t *size, const char *path_format, ...)
{
	auto_free char *path = NULL;
	auto_close int fd = -1;
	byte_vec bytes = {};
	va_list args;
	ssize_t got;

	va_start(args, path_format);
	path = xformat_list(path_format, args);
	va_end(args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	do {
		vec_reserve(&bytes, 4096);
		got = read(fd, bytes.at + bytes.count, bytes.capacity - bytes.count);
		bytes.count += MAX(got, 0);
	} while (got > 0);
	if (got < 0) {
		vec_deinit(&bytes);
		return NULL;
	}
	bytes.at[bytes.count] = 0;
	if (size)
		*size = bytes.count;
	return (char *)bytes.at;
}

char *file_read_link(const char *path_format, ...)
{
	auto_free char *path = NULL;
	char target[PATH_MAX];
	ssize_t length;
	va_list args;

	va_start(args, path_format);
	path = xformat_list(path_format, args);
	va_end(args);
	length = readlink(path, target, sizeof(target));
	return length < 0 ? NULL : xstrndup_text(target, length);
}

int file_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)data + done, size - done);

		if (wrote < 0 && errno != EINTR)
			return -1;
		done += MAX(wrote, 0);
	}
	return 0;
}

int file_reopen_regular(int handle)
{
	auto_free char *again = NULL;
	struct stat status;

	if (fstat(handle, &status))
		return -1;
	if (!S_ISREG(status.st_mode) || !status.st_size) {
		errno = EINVAL;
		return -1;
	}
	again = xformat("/proc/self/fd/%d", handle);
	return open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

void file_reserve_descriptors(void)
{
	auto_close int any = open("/", O_PATH | O_CLOEXEC);
	struct rlimit limit;
	int last;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	last = fcntl(any, F_DUPFD_CLOEXEC, (int)MIN(limit.rlim_max, RESERVED_DESCRIPTORS) - 1);
	close_indirect(&last);
	setrlimit(RLIMIT_NOFILE, &limit);
}

const char *path_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

void dir_list_numbers(const char *path, u32_vec *numbers)
{
	DIR *dir = opendir(path);

	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));) {
		char *end;
		u32 number = strtoul(entry->d_name, &end, 10);

		if (!*end)
			*vec_push(numbers) = number;
	}
	closedir(dir);
}
