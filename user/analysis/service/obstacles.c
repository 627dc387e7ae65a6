// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/causes.h"
#include "analysis/service/obstacles.h"

/* A wait for a lock with no object is resumed after a timeout or a signal, as often as this. */
#define MAX_RESUMPTIONS 16

static bool begins_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool wait_is_for_clients(const struct recording *rec, const struct wait *wait)
{
	const char *syscall = recording_string(rec, wait->syscall);

	return begins_with(syscall, "accept") || begins_with(syscall, "epoll_") ||
	       begins_with(syscall, "io_uring_") ||
	       (wait_kind(rec, wait) == OBJECT_SOCKET &&
		strstr(wait_object_name(rec, wait->object), " listen "));
}

bool wait_is_on_queue(const struct recording *rec, const struct wait *wait)
{
	enum wait_object_kind kind = wait_kind(rec, wait);

	return kind == OBJECT_PIPE || kind == OBJECT_CONDITION || kind == OBJECT_FUTEX;
}

/* A file on a server is waited for like a process, and a terminal or /proc/kmsg like a client. */
static bool is_for_storage(const struct recording *rec, const struct wait *wait)
{
	const char *path = wait_object_name(rec, wait->object);

	if (wait_is_for_clients(rec, wait))
		return false;
	if (cause_of(rec, wait->reason, wait->waker) == CAUSE_DISK)
		return true;
	return wait_kind(rec, wait) == OBJECT_FILE && !begins_with(path, "/dev/") &&
	       !begins_with(path, "/proc/") && !begins_with(path, "/sys/");
}

/* A bare futex is as likely to be an idle thread's parking place as a lock. */
static enum bottleneck_kind kind_of(const struct recording *rec, const struct wait *wait)
{
	switch (wait_kind(rec, wait)) {
	case OBJECT_RECLAIM:
		return BOTTLENECK_RECLAIM;
	case OBJECT_IO_THROTTLE:
		return BOTTLENECK_THROTTLED_IO;
	case OBJECT_GIL:
		return BOTTLENECK_GIL;
	case OBJECT_MUTEX:
	case OBJECT_RWLOCK:
	case OBJECT_FILE_LOCK:
	case OBJECT_KERNEL_LOCK:
		return BOTTLENECK_LOCK;
	default:
		return is_for_storage(rec, wait) ? BOTTLENECK_SLOW_DISK : BOTTLENECK_NONE;
	}
}

struct obstacle obstacle_of(const struct call_sites *sites, const struct wait *wait)
{
	const struct landmark *landmark = call_sites_landmark(sites, wait->stack);
	struct names *names = sites->names;
	enum bottleneck_kind kind = kind_of(names->rec, wait);

	if (!kind && landmark && landmark->kind != OBJECT_RECLAIM)
		return (struct obstacle){ BOTTLENECK_LOCK,
					  interner_add_text(&names->texts, landmark->object),
					  .is_from_stack = true };
	return (struct obstacle){ kind, wait_object_label(names, wait),
				  .object_kind = wait_kind(names->rec, wait) };
}

struct wait wait_with_holder(const struct call_sites *sites, const struct wakeups *wakeups,
			     const struct wait *wait)
{
	const struct landmark *landmark = call_sites_landmark(sites, wait->stack);
	const struct wait *last = wait;
	struct wait copy = *wait;

	for (int i = 0; last && !last->waker_tid && i < MAX_RESUMPTIONS; i++) {
		last = wakeups_next_sleep(wakeups, last);
		if (last && call_sites_landmark(sites, last->stack) != landmark)
			last = NULL;
	}
	copy.object = 0;
	copy.holder_tid = last ? last->waker_tid : 0;
	copy.holder = copy.holder_tid ? last->waker : 0;
	return copy;
}
