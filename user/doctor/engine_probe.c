// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "capture/event/names.h"
#include "capture/event/perf_ring.h"
#include "capture/module/link.h"
#include "doctor/engine_probe.h"

#define PATIENCE (100 * NS_PER_MS) /* of CPU time, for an event's first sample */
#define WORK_BYTES (256 << 10)

static const char *const names[NR_TRIED_EVENTS] = {
	"cpu-clock", "page-faults", "cycles", "instructions", "cache-misses", "branch-misses",
};

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Causes some of every event: it touches new pages, and branches at random. */
static void work(u64 *seed)
{
	volatile u8 *block =
		mmap(NULL, WORK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (block == MAP_FAILED)
		return;
	for (int i = 0; i < WORK_BYTES; i++) {
		*seed = *seed * 6364136223846793005ULL + 1;
		if (*seed >> 63)
			block[(*seed >> 32) % WORK_BYTES]++;
	}
	munmap((void *)block, WORK_BYTES);
}

static bool has_sample(struct perf_ring *ring)
{
	const struct perf_event_header *record;

	while ((record = perf_ring_peek(ring)) && record->type != PERF_RECORD_SAMPLE)
		perf_ring_consume(ring, record);
	return record;
}

static enum event_outcome try_event(const char *name)
{
	u64 deadline = cpu_time() + PATIENCE, seed = 0;
	struct event event = {};
	struct perf_event_attr attr;
	struct perf_ring ring;
	bool delivers;
	int fd;

	event_from_name(&event, name);
	perf_attr_init(&attr, event.type, *event.config);
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.freq = 1;
	attr.sample_freq = 997;
	fd = perf_event_open_on(&attr, 0, -1, 0);
	if (fd < 0)
		return errno == EACCES || errno == EPERM ? EVENT_FORBIDDEN : EVENT_ABSENT;
	if (perf_ring_init(&ring, fd, 1)) {
		close(fd);
		return EVENT_FORBIDDEN;
	}
	while (!(delivers = has_sample(&ring)) && cpu_time() < deadline)
		work(&seed);
	perf_ring_deinit(&ring);
	return delivers ? EVENT_DELIVERS : EVENT_SILENT;
}

/* The event is never enabled, and would report nothing if it were. */
static bool may_watch_cpus(void)
{
	struct perf_event_attr attr;
	auto_close int fd = -1;

	perf_attr_init(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	attr.disabled = 1;
	fd = perf_event_open_on(&attr, -1, sched_getcpu(), 0);
	return fd >= 0;
}

/* The recording is never started, and ends with its file. */
static void try_module(struct engine_probe *probe)
{
	struct module_link link;
	auto_close int fd = -1;

	probe->unreachable = module_link_init(&link);
	if (!probe->unreachable)
		probe->refusal = module_open_device(&fd) ?:
					 module_command(&link, WPLAT_CMD_CREATE, fd, NULL);
	module_link_deinit(&link);
}

void engine_probe_init(struct engine_probe *probe)
{
	*probe = (struct engine_probe){ .may_watch_cpus = may_watch_cpus(),
					.gives_build_ids = perf_gives_build_ids(),
					.counts_losses = perf_counts_losses() };
	try_module(probe);
	for (int i = 0; i < NR_TRIED_EVENTS; i++) {
		probe->events[i].name = names[i];
		probe->events[i].outcome = try_event(names[i]);
	}
}

void engine_probe_deinit(struct engine_probe *probe)
{
	error_destroy(probe->unreachable);
	error_destroy(probe->refusal);
}
