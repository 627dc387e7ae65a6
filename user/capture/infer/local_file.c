// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/infer/file_clock.h"
#include "capture/infer/local_file.h"
#include "util/file.h"
#include "util/map.h"
#include "util/path_walk.h"

static int find(const char *path, mode_t type, struct statx *status)
{
	u64 server = 0;
	int handle = path_walk(0, path, &server);

	if (handle < 0 ||
	    (!statx(handle, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) &&
	     (status->stx_mode & S_IFMT) == type))
		return handle;
	close(handle);
	return -1;
}

/* Anyone can set a time that does not fit. */
static s64 nanoseconds(struct statx_timestamp time)
{
	return MIN(MAX(time.tv_sec, 0), 1LL << 32) * (s64)NS_PER_S + time.tv_nsec;
}

bool local_file_init(struct local_file *file, const char *path)
{
	struct statx status;
	auto_close int handle = find(path, S_IFREG, &status);
	u64 version;

	*file = (struct local_file){};
	if (handle < 0)
		return false;
	file->path = file_read_link("/proc/self/fd/%d", handle);
	if (!file->path)
		return false;
	file->modified = nanoseconds(status.stx_mtime);
	file->changed = nanoseconds(status.stx_ctime);
	file->born = status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0;
	version = map_mix((u64)status.stx_dev_major << 32 | status.stx_dev_minor);
	version = map_mix(map_mix(version ^ status.stx_ino) ^ status.stx_size);
	file->version = map_mix(version ^ file->modified) ?: 1;
	return true;
}

void local_file_deinit(struct local_file *file)
{
	free(file->path);
}

char *local_file_read(const char *path, u32 user, u64 time)
{
	struct statx status;
	auto_close int handle = find(path, S_IFREG, &status), fd = -1;
	char *text;

	if (handle < 0 || status.stx_size > LOCAL_FILE_MAX_TEXT ||
	    (!geteuid() && user && user != status.stx_uid))
		return NULL;
	if (time && nanoseconds(status.stx_ctime) > (s64)time + file_clock_offset())
		return NULL;
	fd = file_reopen_regular(handle);
	if (fd < 0)
		return NULL;
	text = xcalloc_array(status.stx_size + 1, 1);
	if (read(fd, text, status.stx_size) == (ssize_t)status.stx_size)
		return text;
	free(text);
	return NULL;
}

bool local_folder_exists(const char *path)
{
	struct statx status;
	auto_close int handle = find(path, S_IFDIR, &status);

	return handle >= 0;
}

bool path_is_on_server(const char *path)
{
	u64 server = 0;
	int handle = path_walk(0, path, &server);

	close_indirect(&handle);
	return server;
}

char *path_join(const char *folder, const char *path)
{
	if (*path == '/')
		return xformat("%s", path);
	return folder ? xformat("%s/%s", folder, path) : NULL;
}
