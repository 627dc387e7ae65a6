// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#include "symbols/symfile.h"
#include "util/file.h"
#include "util/mounts.h"
#include "util/path_walk.h"
#include "util/proc_memory.h"
#include "util/stall.h"

/* Or a quarter of the limit. Debug files, which libdwfl keeps open, come out of these. */
#define SPARE_DESCRIPTORS 64
/* cp and mold write over a file in place, so one that a build has just made is copied. */
#define MAX_SNAPSHOT_AGE_S 3600

/* Memory and descriptors are the process's, so these are too. Two threads change them. */
static u64 budget_used;
static u64 losses[SYMFILE_OPENED];

/* The work of the process that reads a file on a server. */
struct fetch {
	const struct symfile_request *request;
	int copy;
	u64 room;
	struct stat status;
	enum symfile_result result;
};

void symfile_count_loss(enum symfile_result result)
{
	if (result < SYMFILE_OPENED)
		__atomic_add_fetch(&losses[result], 1, __ATOMIC_RELAXED);
}

u64 symfile_take_losses(enum symfile_result result)
{
	return __atomic_exchange_n(&losses[result], 0, __ATOMIC_RELAXED);
}

/* Takes as much of @wanted as fits under @limit. */
static u64 reserve_budget(u64 wanted, u64 limit)
{
	u64 used = __atomic_load_n(&budget_used, __ATOMIC_RELAXED), taken;

	do
		taken = MIN(wanted, limit - MIN(limit, used));
	while (!__atomic_compare_exchange_n(&budget_used, &used, used + taken, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return taken;
}

void symfile_release_budget(u64 copied)
{
	__atomic_sub_fetch(&budget_used, copied, __ATOMIC_RELAXED);
}

/* Keeps what @copy really takes of the @reserved bytes, and returns that. */
static u64 settle_budget(int copy, u64 reserved)
{
	struct stat status;
	u64 copied = fstat(copy, &status) ? 0 : MIN((u64)status.st_blocks * S_BLKSIZE, reserved);

	symfile_release_budget(reserved - copied);
	return copied;
}

bool symfile_copy_range(int from, int to, u64 start, u64 end)
{
	off_t at = (off_t)start;

	if (lseek(to, at, SEEK_SET) < 0)
		return false;
	while ((u64)at < end)
		if (sendfile(to, from, &at, end - at) <= 0)
			return false;
	return true;
}

/* The copy gets the file's size and times. It fails if the file changes meanwhile. */
static bool finish_copy(int from, int to, const struct stat *before, bool may_grow)
{
	struct stat after;

	if (fstat(from, &after) || ftruncate(to, before->st_size) ||
	    futimens(to, (struct timespec[]){ before->st_atim, before->st_mtim }))
		return false;
	return (may_grow && after.st_size > before->st_size) ||
	       !memcmp(&before->st_mtim, &after.st_mtim, sizeof(after.st_mtim));
}

static enum symfile_result result_of_errno(void)
{
	if (errno == EMFILE || errno == ENFILE)
		return SYMFILE_NO_ROOM;
	if (errno == EWOULDBLOCK || errno == ETIMEDOUT)
		return SYMFILE_SLOW;
	return errno == ELOOP ? SYMFILE_REFUSED : SYMFILE_MISSING;
}

static enum symfile_result open_checked(struct symfile *file, int handle,
					const struct symfile_request *request)
{
	struct symfile found = { .fd = handle < 0 ? -1 : file_reopen_regular(handle) };
	enum symfile_result result;

	if (found.fd < 0)
		return result_of_errno();
	result = fstat(found.fd, &found.status) ?
			 SYMFILE_MISSING :
			 request->check(found.fd, &found.status, request->context);
	if (result == SYMFILE_OPENED)
		*file = found;
	else
		close(found.fd);
	return result;
}

static void run_fetch(void *data)
{
	struct fetch *fetch = data;
	const struct symfile_request *request = fetch->request;
	auto_free char *mapped = proc_mapped_path(request->pid, request->start, request->end);
	auto_close int handle =
		request->path ? path_walk(request->pid, request->path, NULL) : open(mapped, O_PATH);
	struct symfile file = { .fd = -1 };

	fetch->result = open_checked(&file, handle, request);
	if (fetch->result != SYMFILE_OPENED)
		return;
	fetch->status = file.status;
	if (!request->copy(file.fd, fetch->copy, fetch->room, request->context))
		fetch->result =
			(u64)file.status.st_size > fetch->room ? SYMFILE_NO_ROOM : SYMFILE_MISSING;
	else if (!finish_copy(file.fd, fetch->copy, &file.status, true))
		fetch->result = SYMFILE_MISSING;
	close(file.fd);
}

static enum symfile_result fetch_copy(struct symfile *file, const struct symfile_request *request,
				      u64 server)
{
	struct fetch fetch = { .request = request, .copy = memfd_create("wplat", MFD_CLOEXEC) };

	if (fetch.copy < 0)
		return SYMFILE_NO_ROOM;
	fetch.room = reserve_budget(SYMFILE_COPY_BUDGET, SYMFILE_COPY_BUDGET);
	if (!stall_call_in_process(server, run_fetch, &fetch, sizeof(fetch), fetch.copy))
		fetch.result = SYMFILE_SLOW;
	if (fetch.result == SYMFILE_OPENED) {
		*file = (struct symfile){ fetch.copy, fetch.status,
					  settle_budget(fetch.copy, fetch.room), true };
		return SYMFILE_OPENED;
	}
	/* A process that was left behind still has it open. */
	if (ftruncate(fetch.copy, 0))
		fetch.result = SYMFILE_SLOW;
	close(fetch.copy);
	symfile_release_budget(fetch.room);
	return fetch.result;
}

enum symfile_result symfile_open(struct symfile *file, const struct symfile_request *request)
{
	u64 server = 0;
	auto_close int handle =
		request->path ? path_walk(request->pid, request->path, &server) :
				proc_find_mapped(request->pid, request->start, request->end);

	if (!request->path && handle >= 0)
		server = mount_server_of(handle, request->pid);
	if (!server)
		return open_checked(file, handle, request);
	return request->local_only ? SYMFILE_SLOW : fetch_copy(file, request, server);
}

void symfile_snapshot(struct symfile *file, symfile_copier *copy)
{
	auto_close int to = -1;
	u64 room;

	if (file->remote || time(NULL) - file->status.st_ctime >= MAX_SNAPSHOT_AGE_S)
		return;
	to = memfd_create("wplat", MFD_CLOEXEC);
	room = reserve_budget(roundup(file->status.st_size, getpagesize()),
			      SYMFILE_COPY_BUDGET / 2);
	if (to >= 0 && copy(file->fd, to, room, NULL) &&
	    finish_copy(file->fd, to, &file->status, false) && dup3(to, file->fd, O_CLOEXEC) >= 0)
		file->copied = settle_budget(to, room);
	else
		symfile_release_budget(room);
}

/* A new descriptor gets the lowest number that is free. */
bool symfile_may_be_held(const struct symfile *file)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) ||
	       (rlim_t)file->fd + MAX(SPARE_DESCRIPTORS, limit.rlim_cur / 4) < limit.rlim_cur;
}

void symfile_close(struct symfile *file)
{
	close_indirect(&file->fd);
	symfile_release_budget(file->copied);
	file->fd = -1;
	file->copied = 0;
}
