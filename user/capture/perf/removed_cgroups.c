// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "capture/perf/removed_cgroups.h"

static bool is_removed(const char *mount, const char *name)
{
	auto_free char *path = xformat("%s/%s", mount, name);

	return access(path, F_OK) && errno == ENOENT;
}

void removed_cgroups_end_scopes(struct sched_tracker *tracker, const char *mount, u64 time)
{
	u32_vec ended = {};

	map_for_each(slot, &tracker->cgroup_scopes) {
		struct user_scope *scope = map_slot_pointer(slot);

		/* The first is for cgroups that are not known. Each account holds a reference. */
		if (!slot->key || scope->references > 1 ||
		    !is_removed(mount, interner_get(&tracker->table.cgroups, slot->key)))
			continue;
		user_scope_end(scope, time);
		*vec_push(&ended) = slot->key;
	}
	vec_for_each(index, &ended)
		map_set(&tracker->cgroup_scopes, *index, 0);
	vec_deinit(&ended);
}
