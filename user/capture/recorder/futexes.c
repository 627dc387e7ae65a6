// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>

#include "capture/base/regions.h"
#include "capture/recorder/futexes.h"
#include "util/demangle.h"

/* CPython keeps its state in this variable, where the only futexes are the GIL's. */
#define PYTHON_RUNTIME "_PyRuntime"

struct futex_process {
	u64 memory; /* stands for what is private to it */
	region_vec regions;
	u64 regions_sweep; /* 1 + the sweep in which they were last asked for */
	bool unreadable;
};

static struct futex_process *process_of(struct futexes *futexes, u32 pid)
{
	struct futex_process *process = map_get_pointer(&futexes->processes, pid);

	if (!process) {
		process = xnew(struct futex_process);
		process->memory = ++futexes->nr_memories;
		map_set_pointer(&futexes->processes, pid, process);
	}
	return process;
}

static void process_destroy(struct futex_process *process)
{
	if (process)
		vec_deinit(&process->regions);
	free(process);
}

void futexes_end_program(struct futexes *futexes, u32 pid)
{
	process_destroy(map_get_pointer(&futexes->processes, pid));
	map_set(&futexes->processes, pid, 0);
}

void futexes_sweep(struct futexes *futexes)
{
	futexes->nr_sweeps++;
}

void futexes_deinit(struct futexes *futexes)
{
	map_for_each(slot, &futexes->processes)
		process_destroy(map_slot_pointer(slot));
	map_deinit(&futexes->processes);
	recent_deinit(&futexes->roles);
	variables_deinit(&futexes->variables);
}

static const struct region *region_of(struct futexes *futexes, u32 pid, u64 address)
{
	struct futex_process *process = process_of(futexes, pid);
	const struct region *region = regions_find(&process->regions, address);

	if (process->regions_sweep > futexes->nr_sweeps && (region || process->unreadable))
		return region;
	process->regions_sweep = futexes->nr_sweeps + 1;
	regions_read(&process->regions, pid);
	region = regions_find(&process->regions, address);
	process->unreadable = !region;
	return region;
}

struct futex futexes_locate(struct futexes *futexes, const struct futex_wait *wait, u32 parent_pid)
{
	struct futex futex = { wait->pid, wait->address, process_of(futexes, wait->pid)->memory,
			       wait->address };
	const struct region *region;

	if (!wait->shared)
		return futex;
	region = region_of(futexes, wait->pid, wait->address);
	if (!region && parent_pid)
		region = region_of(futexes, parent_pid, wait->address);
	if (!region) {
		/* Processes that share memory through a fork have it at the same address. */
		futex.memory = 0;
	} else if (region->device) {
		futex.memory = recent_key(region->device, region->inode);
		futex.offset += region->offset - region->start;
	}
	return futex;
}

struct futex_role futexes_role(struct futexes *futexes, const struct futex *futex)
{
	u64 packed = recent_get(&futexes->roles, recent_key(futex->memory, futex->offset));

	return (struct futex_role){ packed ? packed >> 32 : OBJECT_FUTEX, (u32)packed };
}

static void set_role(struct futexes *futexes, u64 memory, u64 offset, struct futex_role role)
{
	recent_set(&futexes->roles, recent_key(memory, offset), (u64)role.kind << 32 | role.offset);
}

void futexes_learn(struct futexes *futexes, const struct futex *futex, struct futex_role role)
{
	struct futex_role known = futexes_role(futexes, futex);

	if (role.kind == OBJECT_FUTEX || role.kind == known.kind || known.kind == OBJECT_GIL)
		return;
	set_role(futexes, futex->memory, futex->offset, role);
	/* Such a lock's futexes come in pairs. */
	if (role.offset >= 8)
		set_role(futexes, futex->memory, futex->offset ^ 4,
			 (struct futex_role){ role.kind, role.offset ^ 4 });
}

static u64 key_of(const struct futex *futex, struct futex_role role)
{
	return recent_key(futex->memory, role.kind == OBJECT_GIL ? 0 : futex->offset - role.offset);
}

bool futexes_is_settled(struct futexes *futexes, struct wait_objects *objects,
			const struct futex *futex)
{
	struct futex_role role = futexes_role(futexes, futex);

	return role.kind != OBJECT_FUTEX ||
	       wait_objects_find(objects, role.kind, key_of(futex, role));
}

/* A variable that is just the lock shows where that starts, whatever the C library's layout. */
static struct futex_role role_in(const struct variable *variable, u64 address,
				 struct futex_role role)
{
	if (!strcmp(variable->name, PYTHON_RUNTIME))
		return (struct futex_role){ .kind = OBJECT_GIL };
	if (address - variable->start < role.offset ||
	    (role.kind == OBJECT_CONDITION && variable->size == sizeof(pthread_cond_t)) ||
	    (role.kind == OBJECT_RWLOCK && variable->size == sizeof(pthread_rwlock_t)))
		role.offset = address - variable->start;
	return role;
}

static char *name_of(const struct variable *variable, u64 start)
{
	auto_free char *name = variable ? demangle(variable->name) : NULL;

	if (!name)
		return xformat("0x%llx", start);
	return start == variable->start ? xformat("%s", name) :
					  xformat("%s+0x%llx", name, start - variable->start);
}

u32 futexes_object(struct futexes *futexes, struct wait_objects *objects, const struct futex *futex,
		   const struct space *space)
{
	struct futex_role role = futexes_role(futexes, futex);
	u32 id = wait_objects_find(objects, role.kind, key_of(futex, role));
	auto_free char *name = NULL;
	struct variable variable;
	bool named;

	if (id)
		return id;
	named = variables_find(&futexes->variables, futex->pid, space, futex->address, &variable);
	if (named) {
		role = role_in(&variable, futex->address, role);
		set_role(futexes, futex->memory, futex->offset, role);
	}
	name = role.kind == OBJECT_GIL ?
		       xformat("GIL") :
		       name_of(named ? &variable : NULL, futex->address - role.offset);
	return wait_objects_find(objects, role.kind, key_of(futex, role)) ?:
		       wait_objects_add(objects, role.kind, key_of(futex, role), name);
}
