// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "symbols/jit/file.h"
#include "util/file.h"
#include "util/mounts.h"
#include "util/path_walk.h"
#include "util/proc.h"

#define OPEN_INTERVAL (50 * NS_PER_MS)
/* Fetching from a file server, or reading all again, may take a twentieth of the time. */
#define COST_RATIO 20
/* A file's time lags by up to a tick, and the time of day is steered: by less than this part. */
#define TICK_SLACK (20 * NS_PER_MS)
#define DRIFT_RATIO 100

void jit_file_init(struct jit_file *file, struct jit_owner *owner)
{
	*file = (struct jit_file){ .owner = owner, .handle = -1, .input.fd = -1 };
}

void jit_file_deinit(struct jit_file *file)
{
	symfile_close(&file->input);
	close_indirect(&file->handle);
	free(file->path);
}

void jit_file_count_loss(struct jit_file *file, enum symfile_result result)
{
	if (result == SYMFILE_OPENED || result == SYMFILE_MISSING || file->counted)
		return;
	symfile_count_loss(result);
	file->counted = true;
}

u64 jit_file_unread(const struct jit_file *file, u64 size, u64 *start)
{
	bool skip = !file->path && !file->nr_read && size > file->consumed + JIT_MAX_BYTES;

	*start = skip ? size - JIT_MAX_BYTES / 2 : file->consumed;
	return MIN(size, *start + JIT_MAX_BYTES - MIN(file->nr_read, JIT_MAX_BYTES));
}

static void read_mark(int fd, u64 end, u8 mark[JIT_MARK_BYTES])
{
	size_t size = MIN(end, JIT_MARK_BYTES);

	memset(mark, 0, JIT_MARK_BYTES);
	if (pread(fd, mark, size, (off_t)(end - size)) != (ssize_t)size)
		*mark ^= 1;
}

static bool is_same_time(const struct stat *a, const struct stat *b)
{
	return !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool is_rewritten(const struct jit_file *file, int fd, const struct stat *status)
{
	u8 mark[JIT_MARK_BYTES];

	if (!file->consumed)
		return false;
	if (!is_same_file(status, &file->seen) || status->st_size < file->seen.st_size)
		return true;
	if (status->st_size == file->seen.st_size && !is_same_time(status, &file->seen))
		return true;
	read_mark(fd, file->consumed, mark);
	return memcmp(mark, file->mark, sizeof(mark)) != 0;
}

/* A hard link or a bind mount can lead to another user's file as well as a symbolic link can. */
static enum symfile_result check_owner(int fd, const struct stat *status, const void *context)
{
	const struct jit_owner *owner = ((const struct jit_file *)context)->owner;

	if (status->st_mode & S_IROTH)
		return SYMFILE_OPENED;
	if (owner->own_pid ? !owner->uid || owner->uid == status->st_uid : status->st_nlink == 1)
		return SYMFILE_OPENED;
	return SYMFILE_REFUSED;
}

static bool copy_unread(int from, int to, u64 room, const void *context)
{
	struct jit_file file = *(const struct jit_file *)context;
	struct stat status;
	u64 start, end;

	if (fstat(from, &status))
		return false;
	if (is_rewritten(&file, from, &status))
		file.consumed = file.nr_read = 0;
	end = jit_file_unread(&file, status.st_size, &start);
	start -= MIN(start, JIT_MARK_BYTES);
	return end <= start || (end - start <= room && symfile_copy_range(from, to, start, end));
}

static int find_private_tmp(u32 pid)
{
	struct stat theirs, ours;
	u64 server = 0;
	int tmp = path_walk(pid, "/tmp", &server);
	auto_close int own = path_walk(0, "/tmp", &server);

	if (!fstat(tmp, &theirs) && (fstat(own, &ours) || !is_same_file(&theirs, &ours)))
		return tmp;
	close_indirect(&tmp);
	return -1;
}

/* Returns whether it is still there. */
static bool look_at_owner(struct jit_owner *owner)
{
	struct proc_status status;

	if (!owner->live || !proc_read_status(owner->pid, &status) || status.ended)
		return false;
	if (!owner->own_pid)
		owner->tmp = find_private_tmp(owner->pid);
	owner->own_pid = status.own_tgid;
	owner->uid = status.uid;
	return true;
}

static enum symfile_result open_handle(const struct jit_file *file, int handle,
				       struct symfile *input)
{
	if (fstat(handle, &input->status))
		return SYMFILE_MISSING;
	if (check_owner(handle, &input->status, file) != SYMFILE_OPENED)
		return SYMFILE_REFUSED;
	input->fd = file_reopen_regular(handle);
	return input->fd < 0 ? SYMFILE_MISSING : SYMFILE_OPENED;
}

/* A JVM writes its map as it exits, and its container's root cannot be reached after that. */
static enum symfile_result open_left_behind(struct jit_file *file, struct symfile *input)
{
	auto_free char *name = xformat("perf-%u.map", file->owner->own_pid);
	auto_close int handle = openat(file->owner->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	if (handle < 0 || mount_server_of(handle, 0))
		return SYMFILE_MISSING;
	return open_handle(file, handle, input);
}

/* A process in a container writes to its own /tmp, under its own id. */
static enum symfile_result open_by_path(struct jit_file *file, struct symfile *input)
{
	struct jit_owner *owner = file->owner;
	bool there = look_at_owner(owner);
	auto_free char *map = xformat("/tmp/perf-%u.map", owner->own_pid ?: owner->pid);
	struct symfile_request request = { .pid = there ? owner->pid : 0,
					   .path = file->path ?: map,
					   .check = check_owner,
					   .copy = copy_unread,
					   .context = file };
	enum symfile_result result = SYMFILE_MISSING;
	u64 server = 0;

	/* Once a process with a /tmp of its own has gone, these paths would be another's. */
	if (there || owner->tmp < 0)
		result = symfile_open(input, &request);
	else if (!file->path)
		return open_left_behind(file, input);
	if (result != SYMFILE_MISSING || !file->path)
		return result;
	if (there && file->handle < 0)
		file->handle = path_walk(owner->pid, file->path, &server);
	return open_handle(file, file->handle, input);
}

/* A file that has been removed is kept until another takes its place. */
static void reopen(struct jit_file *file)
{
	struct symfile input = { .fd = -1 };
	enum symfile_result result = open_by_path(file, &input);

	jit_file_count_loss(file, result);
	if (result != SYMFILE_OPENED)
		return;
	symfile_close(&file->input);
	file->input = input;
}

static u64 age_of(struct timespec time)
{
	struct timespec now;
	double seconds;

	clock_gettime(CLOCK_REALTIME, &now);
	seconds =
		difftime(now.tv_sec, time.tv_sec) + (double)(now.tv_nsec - time.tv_nsec) / NS_PER_S;
	return (u64)(MIN(MAX(seconds, 0), 1e9) * NS_PER_S);
}

static bool is_before_start(const struct jit_owner *owner, const struct stat *status)
{
	u64 now = clock_now(), life = now - MIN(now, owner->started);

	return age_of(status->st_ctim) > life + life / DRIFT_RATIO + TICK_SLACK;
}

/* A map that was made beforehand is the process's own if it was moved or linked into place since. */
static bool is_stale(const struct jit_file *file, const struct stat *status)
{
	auto_free char *path = NULL;
	struct stat link;

	if (!is_before_start(file->owner, status))
		return false;
	path = xformat("/tmp/perf-%u.map", file->owner->pid);
	return file->path || lstat(path, &link) || !S_ISLNK(link.st_mode) ||
	       is_before_start(file->owner, &link);
}

/* Returns whether it had to start again. */
static bool read_changes(struct jit_file *file, const struct stat *status, bool last,
			 jit_file_reader *read)
{
	bool rewritten = is_rewritten(file, file->input.fd, status);
	/* A server has a clock of its own. */
	bool dated = file->owner->live && !file->input.remote;
	u64 age = age_of(status->st_mtim), now = clock_now();

	if (rewritten)
		file->consumed = file->nr_read = 0;
	file->seen = *status;
	file->written = dated ? now - MIN(now, age) : 0;
	if (dated && is_stale(file, status))
		file->consumed = status->st_size;
	else
		read(file, rewritten, last);
	read_mark(file->input.fd, file->consumed, file->mark);
	return rewritten;
}

bool jit_file_refresh(struct jit_file *file, u64 time, bool last, jit_file_reader *read)
{
	bool changed, costly;
	struct stat status;
	u64 now;

	if (!last && (time < file->checked || time < file->next_check))
		return false;
	now = clock_now();
	if (last || now >= file->next_open) {
		reopen(file);
		file->next_open = now + OPEN_INTERVAL;
	}
	status = file->input.status;
	costly = file->input.remote;
	changed = file->input.fd >= 0 && (costly || !fstat(file->input.fd, &status)) &&
		  (status.st_size != file->seen.st_size || !is_same_time(&status, &file->seen) ||
		   !is_same_file(&status, &file->seen) ||
		   (last && file->consumed < (u64)status.st_size));
	if (changed)
		costly |= read_changes(file, &status, last, read);
	if (costly)
		file->next_check = now + COST_RATIO * (clock_now() - now);
	file->checked = file->owner->live ? now : ~0ULL;
	if (file->input.remote || !symfile_may_be_held(&file->input))
		symfile_close(&file->input);
	return changed;
}
