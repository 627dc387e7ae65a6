// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/scope_names.h"

const char *scope_names_first(struct scope_names *names, const struct wplat_record_scope *record)
{
	const struct target *target = names->target;

	if (!target->split)
		return record->scope < target->cgroups.count ?
			       target->cgroups.at[record->scope].name :
			       target->name;
	if (!record->scope)
		return "[overflow]";
	if (target->split == WPLAT_SPLIT_CGROUP)
		return cgroup_names_get(names->cgroups, record->key);
	map_set(&names->unnamed, record->scope, 1);
	return "[unknown]";
}

/* A process's scope takes the latest name of its first thread. */
char *scope_names_next(struct scope_names *names, const struct wplat_record_account *record)
{
	if (names->target->split != WPLAT_SPLIT_PROCESS || !record->scope ||
	    (!map_get(&names->unnamed, record->scope) && record->pid != record->tid))
		return NULL;
	if (record->pid == record->tid) {
		if (record->header.time < map_get(&names->named_at, record->scope))
			return NULL;
		map_set(&names->named_at, record->scope, record->header.time);
	}
	map_set(&names->unnamed, record->scope, 0);
	return xformat("%u:%.*s", record->pid, (int)sizeof(record->comm), record->comm);
}

void scope_names_end_checkpoint(struct scope_names *names)
{
	map_deinit(&names->named_at);
}

void scope_names_deinit(struct scope_names *names)
{
	map_deinit(&names->named_at);
	map_deinit(&names->unnamed);
}
