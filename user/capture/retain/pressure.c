// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/retain/pressure.h"
#include "util/file.h"
#include "util/proc.h"

/* A little under the time between checkpoints, so that each brings a reading. */
#define WINDOW_NS (900 * NS_PER_MS)
#define FORGET_AFTER_NS (10 * NS_PER_S)

struct reading {
	u64 time;
	bool known[NR_PRESSURE_RESOURCES];
	u64 stalled_us[NR_PRESSURE_RESOURCES];
};

/* The first line is "some avg10=0.00 avg60=0.00 avg300=0.00 total=MICROSECONDS". */
static bool read_total(const struct pressure *pressure, const char *cgroup,
		       enum pressure_resource resource, u64 *total)
{
	const char *name = pressure_resource_name(resource), *at;
	auto_free char *text =
		pressure->mount && strcmp(cgroup, "/") != 0 ?
			file_read(NULL, "%s/%s/%s.pressure", pressure->mount, cgroup, name) :
			file_read(NULL, "/proc/pressure/%s", name);

	at = text ? strstr(text, "total=") : NULL;
	if (at)
		*total = strtoull(at + strlen("total="), NULL, 10);
	return at;
}

/* The kernel keeps pressure only by cgroup, so processes get that of the first one's. */
static char *common_cgroup(const struct target *target)
{
	u32 pid = target->pids.count ? target->pids.at[0] :
		  target->tids.count ? target->tids.at[0] :
				       (u32)target->command;

	if (target->split == WPLAT_SPLIT_CGROUP || (target->cgroups.count && !target->split))
		return NULL;
	if (target->cgroups.count)
		return xformat("%s", target->cgroups.at->name);
	return (pid && !target->machine ? proc_read_cgroup(pid) : NULL) ?: xformat("/");
}

struct error *pressure_init(struct pressure *pressure, const double *limits,
			    const struct target *target)
{
	u64 total;

	*pressure = (struct pressure){ .limits = limits };
	for (int resource = 0; resource < NR_PRESSURE_RESOURCES; resource++) {
		if (limits[resource] <= 0)
			continue;
		if (!read_total(pressure, "/", resource, &total))
			return error_remedy(
				error_from_errno("cannot read /proc/pressure/%s",
						 pressure_resource_name(resource)),
				"boot a kernel that has CONFIG_PSI with psi=1, or leave out --save-pressure-over");
		if (!pressure->mount)
			pressure->mount = cgroup_find_mount();
	}
	pressure->cgroup = common_cgroup(target);
	return NULL;
}

void pressure_deinit(struct pressure *pressure)
{
	map_for_each(slot, &pressure->by_scope)
		free(map_slot_pointer(slot));
	map_deinit(&pressure->by_scope);
	free(pressure->mount);
	free(pressure->cgroup);
}

bool pressure_read(struct pressure *pressure, u32 scope, const char *name, struct stall *stall)
{
	u32 key = pressure->cgroup ? 0 : scope;
	struct reading *last = map_get_pointer(&pressure->by_scope, key);
	struct reading now = { .time = clock_now() };
	u64 longest_ns;

	if (!last) {
		last = xnew(struct reading);
		map_set_pointer(&pressure->by_scope, key, last);
	} else if (now.time - last->time < WINDOW_NS) {
		return false;
	}
	for (int resource = 0; resource < NR_PRESSURE_RESOURCES; resource++)
		now.known[resource] = pressure->limits[resource] > 0 &&
				      read_total(pressure, pressure->cgroup ?: name, resource,
						 &now.stalled_us[resource]);
	/* If we were held up while reading, the pressure comes out too low and never too high. */
	longest_ns = clock_now() - last->time;
	*stall = (struct stall){ .since = last->time };
	for (int resource = 0; resource < NR_PRESSURE_RESOURCES; resource++) {
		u64 before = last->stalled_us[resource];
		double percent =
			100 *
			ratio((MAX(now.stalled_us[resource], before) - before) * 1000, longest_ns);

		if (now.known[resource] && last->known[resource] &&
		    percent > MAX(pressure->limits[resource], stall->percent)) {
			stall->resource = resource;
			stall->percent = percent;
		}
	}
	*last = now;
	return stall->percent > 0;
}

void pressure_sweep(struct pressure *pressure)
{
	u64 now = clock_now();
	u32_vec gone = {};

	map_for_each(slot, &pressure->by_scope) {
		struct reading *reading = map_slot_pointer(slot);

		if (reading->time + FORGET_AFTER_NS < now) {
			*vec_push(&gone) = slot->key;
			free(reading);
		}
	}
	vec_for_each(scope, &gone)
		map_set(&pressure->by_scope, *scope, 0);
	vec_deinit(&gone);
}
