// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "capture/event/sysfs.h"
#include "capture/perf/own_breakpoints.h"
#include "capture/perf/probe_events.h"
#include "capture/perf/refusal.h"
#include "capture/perf/sample.h"
#include "capture/perf/slow_close.h"
#include "util/file.h"

#define RING_BYTES (2 << 20)
#define MIN_RING_PAGES 4
#define STACK_BYTES 512 /* for an id that is a local variable */
/* The kernel waits for RCU as it removes each, and for one at a time. */
#define MAX_EVENTS 1024
#define RETURN_PROBE 1
#define SEMAPHORE_SHIFT 32

static u32 pmu_type(const char *name)
{
	auto_free char *text = file_read(NULL, EVENT_PMU_FOLDER "/%s/type", name);

	return text ? strtoul(text, NULL, 10) : 0;
}

static void describe(struct perf_event_attr *attr, u32 type, u64 config)
{
	perf_attr_init(attr, type, config);
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	attr->disabled = 1;
}

static int open_ring_event(struct probe_events *events, u32 cpu, u32 pages)
{
	struct perf_event_attr attr;
	int fd;

	describe(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	attr.watermark = 1;
	attr.wakeup_watermark = pages * getpagesize() / 4;
	attr.read_format = PERF_FORMAT_LOST;
	fd = perf_event_open_on(&attr, -1, (int)cpu, 0);
	if (fd >= 0 || errno != EINVAL)
		return fd;
	events->counts_losses = false;
	attr.read_format = 0;
	return perf_event_open_on(&attr, -1, (int)cpu, 0);
}

static struct error *open_ring(struct probe_events *events, u32 cpu, u32 pages)
{
	for (;; pages /= 2) {
		struct probe_ring ring = { .cpu = cpu };
		int fd = open_ring_event(events, cpu, pages);
		struct error *error;

		/* ENODEV means that the CPU is offline. */
		if (fd < 0)
			return errno == ENODEV ? NULL : perf_refusal_to_probe("the target");
		if (!perf_ring_init(&ring.perf, fd, pages)) {
			*vec_push(&events->rings) = ring;
			return NULL;
		}
		error = pages <= MIN_RING_PAGES ? perf_refusal_to_map() : NULL;
		close(fd);
		if (error)
			return error;
	}
}

struct error *probe_events_init(struct probe_events *events, u32 ring_pages)
{
	struct error *error = NULL;

	*events = (struct probe_events){ .counts_losses = true };
	for (int cpu = 0; !error && cpu < get_nprocs_conf(); cpu++)
		error = open_ring(events, cpu, ring_pages ?: (u32)(RING_BYTES / getpagesize()));
	return error;
}

/* A breakpoint goes with the last of its events, so they are closed a place at a time. */
static void remove_places(struct probe_events *events, size_t first)
{
	struct map kept = {};
	u32_vec fds = {};

	map_for_each(slot, &events->places_by_id)
		if (slot->value <= first)
			map_set(&kept, slot->key, slot->value);
	map_deinit(&events->places_by_id);
	events->places_by_id = kept;
	for (size_t i = first; i < events->places.count; i++) {
		vec_for_each(ring, &events->rings)
			if (i < ring->fds.count)
				*vec_push(&fds) = ring->fds.at[i];
		vec_deinit(&events->places.at[i].probes);
	}
	vec_for_each(ring, &events->rings)
		ring->fds.count = MIN(ring->fds.count, first);
	events->places.count = first;
	slow_close(&fds);
	vec_deinit(&fds);
}

void probe_events_deinit(struct probe_events *events)
{
	remove_places(events, 0);
	vec_for_each(ring, &events->rings) {
		perf_ring_deinit(&ring->perf);
		vec_deinit(&ring->fds);
	}
	vec_deinit(&events->rings);
	vec_deinit(&events->places);
}

static void place_add_probe(struct probe_place *place, const struct wplat_probe *probe)
{
	*vec_push(&place->probes) = *probe;
	if (probe->role != WPLAT_PROBE_BEGIN && probe->role != WPLAT_PROBE_END)
		place->regs_mask |= perf_sample_reg_bit(ARCH_REG_SP);
	if (probe->flags & WPLAT_PROBE_ID)
		place->regs_mask |= perf_sample_reg_bit(probe->id_register);
	else if (probe->flags & WPLAT_PROBE_GO)
		place->regs_mask |= perf_sample_reg_bit(GOROUTINE_REG);
	if (probe->flags & WPLAT_PROBE_ID_MEMORY) {
		place->regs_mask |= perf_sample_reg_bit(ARCH_REG_SP);
		place->with_stack = true;
	}
}

static struct probe_place *add_place(struct probe_events *events, const struct probe_set *set)
{
	struct probe_place *place = vec_push(&events->places);

	*place = (struct probe_place){ .in_kernel = set->fd < 0 };
	return place;
}

static void add_places(struct probe_events *events, const struct probe_set *set)
{
	struct probe_place *place = NULL;

	vec_for_each(probe, &set->probes) {
		if (!place || probe->offset != probe[-1].offset)
			place = add_place(events, set);
		place_add_probe(place, probe);
	}
	place = NULL;
	vec_for_each(probe, &set->probes) {
		if (probe->role != WPLAT_PROBE_CALL)
			continue;
		place = place ?: add_place(events, set);
		place->is_return = true;
		place_add_probe(place, &(struct wplat_probe){ .span = probe->span,
							      .role = WPLAT_PROBE_RETURN,
							      .flags = WPLAT_PROBE_SHARED |
								       WPLAT_PROBE_RETURNED });
	}
}

static void describe_place(struct perf_event_attr *attr, const struct probe_place *place, u32 type,
			   const char *name)
{
	u64 semaphore = 0;

	vec_for_each(probe, &place->probes)
		semaphore = semaphore ?: probe->semaphore;
	describe(attr, type, semaphore << SEMAPHORE_SHIFT | (place->is_return ? RETURN_PROBE : 0));
	attr->config1 = (size_t)name;
	attr->probe_offset = place->probes.at->offset;
	attr->sample_period = 1;
	if (place->regs_mask && place->in_kernel) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = place->regs_mask;
	} else if (place->regs_mask) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = place->regs_mask;
	}
	if (place->with_stack) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = STACK_BYTES;
	}
}

/* Returns false and sets errno on failure. */
static bool open_place(struct probe_events *events, size_t index, u32 type, const char *name)
{
	struct perf_event_attr attr;

	describe_place(&attr, &events->places.at[index], type, name);
	attr.read_format = events->counts_losses ? PERF_FORMAT_LOST : 0;
	vec_for_each(ring, &events->rings) {
		int fd = perf_event_open_on(&attr, -1, (int)ring->cpu, 0);
		u64 id;

		if (fd < 0)
			return false;
		*vec_push(&ring->fds) = fd;
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->perf.fd) ||
		    ioctl(fd, PERF_EVENT_IOC_ID, &id))
			return false;
		map_set(&events->places_by_id, id, index + 1);
	}
	return true;
}

static void enable_places(struct probe_events *events, size_t first, bool enabled)
{
	u64 now;

	vec_for_each(ring, &events->rings)
		for (size_t i = first; i < ring->fds.count; i++)
			ioctl((int)ring->fds.at[i],
			      enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	now = clock_now();
	for (size_t i = first; enabled && i < events->places.count; i++)
		events->places.at[i].armed = now;
}

void probe_events_enable(struct probe_events *events, bool enabled)
{
	events->enabled = enabled;
	enable_places(events, 0, enabled);
}

static struct error *check_probe(const struct probe_set *set, const struct wplat_probe *probe)
{
	bool on_stack = set->fd >= 0 &&
			(probe->id_register == ARCH_REG_SP || probe->id_register == ARCH_REG_FP);

	if (probe->semaphore >> SEMAPHORE_SHIFT)
		return error_remedy(error_create("a semaphore lies over 4 GiB into %s", set->name),
				    "record with --engine module");
	if (probe->flags & WPLAT_PROBE_ID_MEMORY && !on_stack)
		return error_remedy(
			error_create("the perf engine cannot read an id that %s keeps in memory",
				     set->name),
			"record with --engine module, or give --span-id another argument");
	return NULL;
}

static struct error *check_set(const struct probe_events *events, const struct probe_set *set)
{
	size_t most = MAX_EVENTS / MAX(events->rings.count, 1);
	struct error *error = NULL;

	if (events->places.count > most)
		return error_remedy(
			error_create(
				"probing %s would make %zu places, and the perf engine takes %zu on %zu CPUs",
				set->name, events->places.count, most, events->rings.count),
			"record with --engine module, or name fewer spans");
	vec_for_each(probe, &set->probes)
		error = error ?: check_probe(set, probe);
	return error;
}

static struct error *open_places(struct probe_events *events, size_t first,
				 const struct probe_set *set)
{
	auto_free char *path = xformat("/proc/self/fd/%d", set->fd);
	const char *pmu = set->fd < 0 ? "kprobe" : "uprobe";
	u32 type = pmu_type(pmu);

	if (!type)
		return error_remedy(
			error_create("cannot probe %s: perf has no %s events here", set->name, pmu),
			"use a kernel built with CONFIG_%cPROBE_EVENTS", set->fd < 0 ? 'K' : 'U');
	for (size_t i = first; i < events->places.count; i++)
		if (!open_place(events, i, type, set->fd < 0 ? set->name : path))
			return perf_refusal_to_probe(set->name);
	return NULL;
}

struct error *probe_events_add(struct probe_events *events, const struct probe_set *set)
{
	size_t first = events->places.count;
	struct error *error;

	add_places(events, set);
	error = check_set(events, set) ?: open_places(events, first, set);
	if (error) {
		remove_places(events, first);
		return error;
	}
	if (set->fd >= 0)
		own_breakpoints_remove(set);
	if (events->enabled)
		enable_places(events, first, true);
	return NULL;
}

/* A sample starts with its event's id, the thread and the time. Others end in time and id. */
u64 probe_record_time(const struct perf_event_header *header)
{
	const u64 *words = (const void *)header;

	return words[header->type == PERF_RECORD_SAMPLE ? 3 : header->size / sizeof(u64) - 2];
}

const struct probe_place *probe_events_parse(const struct probe_events *events,
					     const struct perf_event_header *header,
					     struct perf_record *hit)
{
	struct cursor in = cursor_over(header + 1, header->size - sizeof(*header)), stack;
	u64 number = map_get(&events->places_by_id, cursor_u64(&in));
	const struct probe_place *place = number ? &events->places.at[number - 1] : NULL;

	hit->pid = cursor_u32(&in);
	hit->tid = cursor_u32(&in);
	hit->time = cursor_u64(&in);
	if (!place || !place->armed || hit->time < place->armed)
		return NULL;
	hit->regs_mask = place->regs_mask && cursor_u64(&in) ? place->regs_mask : 0;
	hit->user_regs = cursor_take(&in, __builtin_popcountll(hit->regs_mask) * sizeof(u64));
	stack = cursor_take(&in, place->with_stack ? cursor_u64(&in) : 0);
	hit->user_stack = cursor_take(&stack, stack.left ? cursor_u64(&in) : 0);
	return place;
}

u64 probe_ring_read_lost(const struct probe_events *events, const struct probe_ring *ring)
{
	u64 nr_lost = 0, counts[2];

	if (!events->counts_losses)
		return ~0ULL;
	vec_for_each(fd, &ring->fds)
		if (read((int)*fd, counts, sizeof(counts)) == sizeof(counts))
			nr_lost += counts[1];
	return nr_lost;
}
