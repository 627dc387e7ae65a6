// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "capture/base/calls.h"
#include "capture/base/throttles.h"
#include "capture/sleepers/sleeper.h"
#include "util/file.h"
#include "util/stall.h"

#define STAT_FIELD_CPU 39

/* It outlives a call that stalls, so it owns all that it points to. */
struct request {
	sleeper_vec sleepers;
	region_vec regions;
	u32 stack_bytes;
};

/* Returns how much could be read. */
static size_t read_memory(const struct sleeper *sleeper, u64 address, void *into, size_t size)
{
	ssize_t got = process_vm_readv((pid_t)sleeper->member.tid, &(struct iovec){ into, size }, 1,
				       &(struct iovec){ (void *)address, size }, 1, 0);

	return MAX(got, 0);
}

static char *read_entry(const struct sleeper *sleeper, const char *entry)
{
	return file_read(NULL, "/proc/%u/task/%u/%s", sleeper->member.pid, sleeper->member.tid,
			 entry);
}

static void read_cpu(struct sleeper *sleeper)
{
	auto_free char *stat = read_entry(sleeper, "stat");
	const char *at = stat ? strrchr(stat, ')') : NULL;

	/* The name, which ends there, is the second field. */
	for (int field = 2; at && field < STAT_FIELD_CPU; field++)
		at = strchr(at + 1, ' ');
	sleeper->cpu = at ? strtoul(at, NULL, 10) : 0;
}

/* Only root may read the stack, whose lines are "[<0>] NAME+OFFSET/SIZE", innermost first. */
static void read_throttle(struct sleeper *sleeper)
{
	auto_free char *text = read_entry(sleeper, "stack") ?: read_entry(sleeper, "wchan");

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		sleeper->throttle =
			throttle_find(*line == '[' ? strchrnul(line, ' ') + !!strchr(line, ' ') : line) ?:
				sleeper->throttle;
}

/* Both kinds of lock start at a multiple of 8, and an rwlock's futexes are in its second 8 bytes. */
static void read_holders(struct sleeper *sleeper)
{
	size_t writer = offsetof(pthread_rwlock_t, __data.__cur_writer) -
			offsetof(pthread_rwlock_t, __data.__wrphase_futex);
	u64 address = sleeper->call.id;
	pthread_mutex_t mutex = {};

	read_memory(sleeper, address & ~7ULL, &mutex, writer + sizeof(u32));
	if (address % 8 == 0 && mutex.__data.__lock)
		sleeper->mutex_owner = mutex.__data.__owner;
	memcpy(&sleeper->rwlock_writer, mutex.__size + writer, sizeof(u32));
}

/* The path is not looked up, which could block for good. */
static void read_opened_path(struct sleeper *sleeper)
{
	auto_free char *where = read_entry(sleeper, "wchan");
	size_t in_page = getpagesize() - sleeper->args[1] % getpagesize();
	char path[PATH_MAX] = "";
	size_t got = read_memory(sleeper, sleeper->args[1], path, MIN(in_page, sizeof(path) - 1));

	if (got && !memchr(path, 0, got))
		read_memory(sleeper, sleeper->args[1] + got, path + got, sizeof(path) - 1 - got);
	if (!*path)
		return;
	sleeper->name = xformat("%s", path);
	sleeper->call.object =
		where && (!strcmp(where, "wait_for_partner") || !strcmp(where, "fifo_open")) ?
			WPLAT_OBJECT_PIPE :
			WPLAT_OBJECT_FILE;
}

static bool is_poll(int syscall)
{
#ifdef SYS_poll
	if (syscall == SYS_poll)
		return true;
#endif
	return syscall == SYS_ppoll;
}

static void read_object(struct sleeper *sleeper, int syscall)
{
	struct wplat_call *call = &sleeper->call;
	struct pollfd polled;

	sleeper->fd = call_decode(call, syscall, sleeper->args);
	if (is_poll(syscall) && sleeper->args[1] == 1 &&
	    read_memory(sleeper, sleeper->args[0], &polled, sizeof(polled)) == sizeof(polled)) {
		sleeper->fd = polled.fd;
		if ((polled.events & (POLLIN | POLLOUT)) == POLLOUT)
			call->flags |= WPLAT_CALL_WRITES;
	}
	if (sleeper->fd >= 0)
		sleeper->name = call_resolve(call, sleeper->member.tid, sleeper->fd);
	else if (syscall == SYS_openat)
		read_opened_path(sleeper);
	else if (call->object == WPLAT_OBJECT_FUTEX)
		read_holders(sleeper);
	/* A pid from another namespace means nothing here. */
	else if (call->object == WPLAT_OBJECT_CHILD &&
		 sleeper->member.own_tid != sleeper->member.tid)
		call->id = 0;
}

/* The text is "running", or "-1 SP PC" outside a system call, or "NUMBER ARGUMENTS... SP PC". */
static void read_call(struct sleeper *sleeper)
{
	auto_free char *text = read_entry(sleeper, "syscall");
	char *at = text;
	int syscall;

	sleeper->awake = text && *text == 'r';
	if (!text || sleeper->awake)
		return;
	syscall = (int)strtol(at, &at, 10);
	for (int i = 0; syscall >= 0 && i < SYSCALL_NR_ARGS; i++)
		sleeper->args[i] = strtoull(at, &at, 16);
	sleeper->sp = strtoull(at, &at, 16);
	sleeper->pc = strtoull(at, &at, 16);
	if (!sleeper->sp)
		return;
	if (syscall < 0) {
		if (sleeper->member.state == 'D')
			sleeper->call.syscall = WPLAT_SYSCALL_FAULT;
	} else if ((sleeper->sp | sleeper->pc) >> 32) {
		read_object(sleeper, syscall);
	} else {
		sleeper->call = (struct wplat_call){ syscall, .flags = WPLAT_CALL_COMPAT };
		sleeper->sp = 0;
	}
}

/* It stops at the stack's end, since a mapped file may follow. */
static void read_stack(struct sleeper *sleeper, const struct request *request)
{
	const struct region *region = regions_find(&request->regions, sleeper->sp);
	size_t size = region ? MIN(region->end - sleeper->sp, request->stack_bytes) : 0;

	if (size)
		sleeper->stack.count = read_memory(sleeper, sleeper->sp,
						   vec_reserve(&sleeper->stack, size), size) &
				       ~7UL;
}

static void read_all(void *data)
{
	struct request *request = data;

	vec_for_each(sleeper, &request->sleepers) {
		read_call(sleeper);
		if (!sleeper->again && !sleeper->awake) {
			read_cpu(sleeper);
			read_stack(sleeper, request);
			if (sleeper->member.state == 'D' ||
			    sleeper->call.object == WPLAT_OBJECT_FILE)
				read_throttle(sleeper);
		}
		sleeper->read = clock_now();
	}
}

void sleepers_deinit(sleeper_vec *sleepers)
{
	vec_for_each(sleeper, sleepers) {
		free(sleeper->name);
		vec_deinit(&sleeper->stack);
	}
	vec_deinit(sleepers);
}

static void discard(void *data)
{
	struct request *request = data;

	sleepers_deinit(&request->sleepers);
	vec_deinit(&request->regions);
	free(request);
}

void sleepers_read(sleeper_vec *sleepers, const region_vec *regions, u32 stack_bytes)
{
	struct request *request = xnew(struct request);

	request->stack_bytes = stack_bytes;
	vec_for_each(region, regions)
		*vec_push(&request->regions) = *region;
	vec_for_each(sleeper, sleepers) {
		sleeper->call.syscall = WPLAT_SYSCALL_NONE;
		sleeper->read = sleeper->member.seen;
		*vec_push(&request->sleepers) = *sleeper;
	}
	if (!stall_call_in_thread(sleepers->at->member.pid, read_all, discard, request))
		return;
	vec_deinit(sleepers);
	*sleepers = request->sleepers;
	request->sleepers = (sleeper_vec){};
	discard(request);
}
