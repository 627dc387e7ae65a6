// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "capture/base/calls.h"
#include "capture/perf/descriptors.h"
#include "util/file.h"
#include "util/stall.h"

/* This thread also drains the rings, so /proc gets a tenth of the time, and this much at once. */
#define REPAYMENT_RATIO 10
#define BURST_NS (50 * NS_PER_MS)
#define TIMES_TO_TRUST 4
#define SOCKETS_INTERVAL (10 * NS_PER_MS)

struct request {
	u32 tid;
	int fd;
	struct wplat_call call;
	char *name;
};

static void resolve(void *data)
{
	struct request *request = data;

	request->name = call_resolve(&request->call, request->tid, request->fd);
}

static void discard(void *data)
{
	struct request *request = data;

	free(request->name);
	free(request);
}

static void descriptor_destroy(struct descriptor *descriptor)
{
	if (!descriptor)
		return;
	free(descriptor->link);
	free(descriptor->name);
	free(descriptor);
}

static struct descriptor *descriptor_create(u32 pid, u32 tid, int fd, const char *link)
{
	struct request *request = xnew(struct request);
	struct descriptor *descriptor;

	*request = (struct request){ .tid = tid, .fd = fd };
	/* Only a path leads to a file system, which could keep us waiting. */
	if (*link != '/')
		resolve(request);
	else if (!stall_call_in_thread(pid, resolve, discard, request))
		return NULL;
	descriptor = xnew(struct descriptor);
	*descriptor = (struct descriptor){
		.link = xformat("%s", link),
		.name = request->name,
		.object = request->call.object,
		.id = request->call.id,
		.first_seen = clock_now(),
	};
	free(request);
	return descriptor;
}

static void name_socket(struct descriptors *descriptors, struct descriptor *descriptor, u32 pid)
{
	const char *name = sockets_name(&descriptors->sockets, pid, descriptor->id);

	if (!name && descriptors->sockets_read < descriptor->unlisted) {
		if (clock_now() < descriptors->sockets_read + SOCKETS_INTERVAL)
			return;
		sockets_deinit(&descriptors->sockets);
		descriptors->sockets_read = clock_now();
		name = sockets_name(&descriptors->sockets, pid, descriptor->id);
	}
	descriptor->name = name ? xformat("%s", name) : NULL;
	descriptor->unlisted = 0;
}

static struct descriptor *look_up(struct descriptors *descriptors, u64 key, u32 tid)
{
	struct descriptor *descriptor = map_get_pointer(&descriptors->known, key);
	u64 began = clock_now();
	u32 pid = key >> 32;
	auto_free char *link = file_read_link("/proc/%u/fd/%u", tid, (u32)key);

	if (!link || !descriptor || strcmp(link, descriptor->link) != 0) {
		descriptor_destroy(descriptor);
		descriptor = link ? descriptor_create(pid, tid, (int)key, link) : NULL;
		map_set_pointer(&descriptors->known, key, descriptor);
	}
	if (!descriptor)
		return NULL;
	descriptor->last_seen = began;
	descriptor->last_look_ended = clock_now();
	descriptor->times_seen++;
	/* A socket is in no table until it is connected or bound, and some kinds never are. */
	if (descriptor->object == WPLAT_OBJECT_SOCKET && !descriptor->name &&
	    !descriptor->unlisted && powerof2(descriptor->times_seen))
		descriptor->unlisted = descriptor->last_look_ended;
	if (descriptor->unlisted)
		name_socket(descriptors, descriptor, pid);
	return descriptor;
}

static u64 own_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

const struct descriptor *descriptors_get(struct descriptors *descriptors, u32 pid, u32 tid, int fd,
					 u64 time)
{
	u64 key = (u64)pid << 32 | fd, before;
	const struct descriptor *descriptor = map_get_pointer(&descriptors->known, key);

	if (!descriptor || descriptor->last_seen < time) {
		descriptors->repaid = MAX(descriptors->repaid, clock_now());
		if (descriptors->repaid > clock_now() + BURST_NS * REPAYMENT_RATIO)
			return NULL;
		before = own_cpu_ns();
		descriptor = look_up(descriptors, key, tid);
		descriptors->repaid += (own_cpu_ns() - before) * REPAYMENT_RATIO;
	}
	return descriptor && descriptor->object && !descriptor->unlisted ? descriptor : NULL;
}

/* A path can be closed and opened again between two looks, with something else in between. */
u64 descriptor_sure_from(const struct descriptor *descriptor)
{
	bool is_unique = descriptor->object == WPLAT_OBJECT_SOCKET || !descriptor->name;

	return is_unique || descriptor->times_seen >= TIMES_TO_TRUST ? descriptor->first_seen :
								       descriptor->last_look_ended;
}

void descriptors_sweep(struct descriptors *descriptors, u64 since)
{
	struct map kept = {};

	map_for_each(slot, &descriptors->known) {
		struct descriptor *descriptor = map_slot_pointer(slot);

		if (descriptor->last_seen >= since)
			map_set_pointer(&kept, slot->key, descriptor);
		else
			descriptor_destroy(descriptor);
	}
	map_deinit(&descriptors->known);
	descriptors->known = kept;
}

void descriptors_deinit(struct descriptors *descriptors)
{
	descriptors_sweep(descriptors, ~0ULL);
	sockets_deinit(&descriptors->sockets);
}
