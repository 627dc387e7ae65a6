// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "capture/event/perf_ring.h"
#include "util/perf_abi.h"

void perf_attr_init(struct perf_event_attr *attr, u32 type, u64 config)
{
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = type,
		.config = config,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

void perf_attr_add_sideband(struct perf_event_attr *attr)
{
	attr->mmap = 1;
	attr->mmap2 = 1;
	perf_attr_set_flag(attr, PERF_ATTR_BUILD_ID, true);
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
}

void perf_attr_set_event(struct perf_event_attr *attr, const struct event *event)
{
	attr->type = event->type;
	attr->config = event->config[0];
	attr->config1 = event->config[1];
	attr->config2 = event->config[2];
	attr->exclude_user = event->exclude_user;
	attr->exclude_kernel = event->exclude_kernel;
	attr->precise_ip = event->precise;
}

void perf_attr_set_sampling(struct perf_event_attr *attr, const struct event *event)
{
	perf_attr_set_event(attr, event);
	attr->sample_type |= PERF_SAMPLE_IP;
	attr->freq = !!event->frequency;
	attr->sample_period = event->period ?: event->frequency;
	attr->precise_ip = attr->sample_period ? event->precise : 0;
	/* Otherwise a CPU that is idle, and so has no tick, is throttled until after it wakes. */
	attr->exclude_idle = event_is_clock(event);
	attr->exclude_callchain_kernel = attr->exclude_kernel;
}

static bool kernel_knows(bool build_ids, u64 read_format)
{
	struct perf_event_attr attr;
	int before = errno, fd;
	bool known;

	perf_attr_init(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	attr.disabled = attr.exclude_kernel = 1;
	attr.read_format = read_format;
	perf_attr_set_flag(&attr, PERF_ATTR_BUILD_ID, build_ids);
	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	known = fd >= 0 || errno != EINVAL;
	close_indirect(&fd);
	errno = before;
	return known;
}

bool perf_gives_build_ids(void)
{
	return kernel_knows(true, 0);
}

bool perf_counts_losses(void)
{
	return kernel_knows(false, PERF_FORMAT_LOST);
}

int perf_event_open_in(struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
		       unsigned long flags)
{
	long fd;

	/* Before Linux 5.12 a mapping comes with its file's inode, as one with no build id does. */
	do
		fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader,
			     flags | PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && errno == EINVAL && !perf_gives_build_ids() &&
	       perf_attr_set_flag(attr, PERF_ATTR_BUILD_ID, false));
	return (int)fd;
}

int perf_event_open_on(struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags)
{
	return perf_event_open_in(attr, pid, cpu, -1, flags);
}

int perf_ring_init(struct perf_ring *ring, int fd, u32 pages)
{
	size_t size = (size_t)pages * getpagesize();
	void *base = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return -1;
	*ring = (struct perf_ring){ .fd = fd, .control = base, .size = size };
	return 0;
}

void perf_ring_deinit(struct perf_ring *ring)
{
	if (ring->control) {
		munmap(ring->control, ring->size + getpagesize());
		close(ring->fd);
	}
	vec_deinit(&ring->unwrapped);
	*ring = (struct perf_ring){ .fd = -1 };
}

const struct perf_event_header *perf_ring_peek(struct perf_ring *ring)
{
	struct perf_event_mmap_page *control = ring->control;
	const struct perf_event_header *record;
	size_t offset, first;
	const char *data;

	if (!control ||
	    __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE) == control->data_tail)
		return NULL;
	data = (const char *)control + control->data_offset;
	offset = control->data_tail & (ring->size - 1);
	record = (const void *)(data + offset);
	first = ring->size - offset;
	if (record->size <= first)
		return record;
	if (!ring->unwrapped.count) {
		bytes_append(&ring->unwrapped, record, first);
		bytes_append(&ring->unwrapped, data, record->size - first);
	}
	return (const void *)ring->unwrapped.at;
}

void perf_ring_consume(struct perf_ring *ring, const struct perf_event_header *record)
{
	u64 tail = ring->control->data_tail, head;

	ring->unwrapped.count = 0;
	__atomic_store_n(&ring->control->data_tail, tail + record->size, __ATOMIC_RELEASE);
	/* Read after the store, so that it covers all that was refused for want of this room. */
	head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	if (head - tail >= ring->size / 2)
		ring->full_at = head;
}

bool perf_ring_was_full(const struct perf_ring *ring)
{
	return ring->full_at == ring->control->data_tail;
}
