// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/cgroup_names.h"
#include "capture/base/cgroups.h"

#define ROOT_CGROUP_ID 1
#define FEW_CGROUPS 256
/* The last of a cgroup's threads are reported after it has been removed. */
#define KEEP_REMOVED_NS (5 * NS_PER_S)

static void set_name(struct cgroup_names *names, u64 id, char *name)
{
	free(map_get_pointer(&names->by_id, id));
	map_set_pointer(&names->by_id, id, name);
}

static void remember(const char *name, u64 id, void *context)
{
	set_name(context, id, xformat("%s", name));
}

static void scan(struct cgroup_names *names)
{
	if (names->mount)
		cgroup_walk(names->mount, "/", remember, names);
	names->scanned = clock_now();
}

void cgroup_names_init(struct cgroup_names *names, bool live)
{
	*names = (struct cgroup_names){ .mount = live ? cgroup_find_mount() : NULL };
	remember("[unknown]", 0, names);
	if (!names->mount)
		remember("/", ROOT_CGROUP_ID, names);
	scan(names);
}

void cgroup_names_deinit(struct cgroup_names *names)
{
	map_for_each(slot, &names->by_id)
		free(map_slot_pointer(slot));
	map_deinit(&names->by_id);
	vec_deinit(&names->removed);
	free(names->mount);
}

void cgroup_names_add(struct cgroup_names *names, u64 id, u64 parent_id, const char *leaf)
{
	set_name(names, id,
		 parent_id ? cgroup_child_name(cgroup_names_get(names, parent_id), leaf) :
			     xformat("%s", leaf));
}

static void note_found(const char *name, u64 id, void *found)
{
	map_set(found, id, 1);
}

void cgroup_names_sweep(struct cgroup_names *names, u64 time)
{
	struct map found = {};

	if (!names->mount || time < names->swept + KEEP_REMOVED_NS)
		return;
	vec_for_each(id, &names->removed)
		set_name(names, *id, NULL);
	names->removed.count = 0;
	if (names->by_id.count < 2 * names->nr_found + FEW_CGROUPS)
		return;
	cgroup_walk(names->mount, "/", note_found, &found);
	map_for_each(slot, &names->by_id)
		if (slot->key && !(slot->key & CGROUP_ID_MADE_UP) && !map_get(&found, slot->key))
			*vec_push(&names->removed) = slot->key;
	names->nr_found = names->by_id.count - names->removed.count;
	names->swept = clock_now();
	map_deinit(&found);
}

/* One that cannot be found lies outside our mount, or its record was lost and it is gone. */
const char *cgroup_names_get(struct cgroup_names *names, u64 id)
{
	if (!map_get(&names->by_id, id) && clock_now() - names->scanned > NS_PER_S / 4)
		scan(names);
	if (!map_get(&names->by_id, id))
		set_name(names, id, xformat("[cgroup %llu]", id));
	return map_get_pointer(&names->by_id, id);
}
