// SPDX-License-Identifier: GPL-2.0-only
#include "capture/meter.h"

/* A thread runs on after its exit record, but not for this long. */
#define AFTERLIFE (60 * NS_PER_S)

struct meter *meter_create(const struct target *target)
{
	struct meter *meter = xnew(struct meter);

	cgroup_names_init(&meter->cgroups, target->split == WPLAT_SPLIT_CGROUP);
	meter->names = (struct scope_names){ .target = target, .cgroups = &meter->cgroups };
	return meter;
}

void meter_destroy(struct meter *meter)
{
	if (!meter)
		return;
	cgroup_names_deinit(&meter->cgroups);
	scope_names_deinit(&meter->names);
	totals_deinit(&meter->known);
	totals_deinit(&meter->pending);
	map_deinit(&meter->switches);
	map_deinit(&meter->exits);
	free(meter);
}

static void add_scope(struct meter *meter, const struct wplat_record_scope *record)
{
	struct scope_totals *known = totals_scope(&meter->known, record->scope);
	struct scope_totals *scope = totals_scope(&meter->pending, record->scope);
	u64 elapsed_ns = record->header.time - record->began;

	if (record->header.flags & WPLAT_TOTALS_FIRST)
		scope_totals_name(known, scope_names_first(&meter->names, record));
	scope->elapsed_ns += elapsed_ns - known->elapsed_ns;
	known->elapsed_ns = elapsed_ns;
	scope_totals_add_levels(scope, (const u64 *)(record + 1), record->nr_levels);
}

/* Each time that a thread gets a CPU, the delay before it is counted. */
static void add_account(struct meter *meter, const struct wplat_record_account *record)
{
	struct scope_totals *scope = totals_scope(&meter->pending, record->scope);
	auto_free char *name = NULL;
	u32 switches = 0;

	scope->cpu_ns += record->cpu_ns;
	if (!record->account)
		return;
	if (record->header.flags & WPLAT_TOTALS_FIRST)
		name = scope_names_next(&meter->names, record);
	if (name)
		scope_totals_name(totals_scope(&meter->known, record->scope), name);
	for (size_t i = 0; i < WPLAT_NR_DELAYS; i++)
		switches += record->waits.delays[i];
	scope->switches += switches - (u32)map_get(&meter->switches, record->account);
	map_set(&meter->switches, record->account, (u64)record->tid << 32 | switches);
}

/* Forgets the threads that exited before the sweep before this one. */
static void sweep(struct meter *meter, u64 now)
{
	struct map switches = {}, exits = {};

	map_for_each(slot, &meter->switches) {
		u64 exited = map_get(&meter->exits, slot->value >> 32);

		if (!exited || exited > meter->swept)
			map_set(&switches, slot->key, slot->value);
	}
	map_for_each(slot, &meter->exits)
		if (slot->value > meter->swept)
			map_set(&exits, slot->key, slot->value);
	map_deinit(&meter->switches);
	map_deinit(&meter->exits);
	meter->switches = switches;
	meter->exits = exits;
	meter->swept = now;
}

static void add_record(struct meter *meter, const struct wplat_record *record)
{
	const struct wplat_record_cgroup *cgroup = (const void *)record;
	const struct record_loss *loss = (const void *)record;

	switch (record->type) {
	case WPLAT_RECORD_SCOPE:
		add_scope(meter, (const void *)record);
		break;
	case WPLAT_RECORD_ACCOUNT:
		add_account(meter, (const void *)record);
		break;
	case WPLAT_RECORD_CHECKPOINT:
		scope_names_end_checkpoint(&meter->names);
		checkpoint_read_losses(record, meter->losses);
		if (record->time > meter->swept + AFTERLIFE)
			sweep(meter, record->time);
		break;
	case WPLAT_RECORD_CGROUP:
		cgroup_names_add(&meter->cgroups, cgroup->id, cgroup->parent_id,
				 (const char *)(cgroup + 1));
		break;
	case WPLAT_RECORD_EXIT:
		map_set(&meter->exits, ((const struct wplat_record_exit *)record)->tid,
			record->time);
		break;
	case WPLAT_RECORD_FORK:
		map_set(&meter->exits, ((const struct wplat_record_fork *)record)->tid, 0);
		break;
	case WPLAT_RECORD_EXEC: /* the thread may have taken over the id of one that exited */
		map_set(&meter->exits, ((const struct wplat_record_exec *)record)->tid, 0);
		break;
	case RECORD_LOSS:
		meter->losses[loss->cause] += loss->count;
		break;
	default:
		break;
	}
}

void meter_add(struct meter *meter, byte_vec *batch)
{
	batch_for_each(record, batch)
		add_record(meter, record);
	batch->count = 0;
}

void meter_take(struct meter *meter, struct totals *totals)
{
	vec_for_each(scope, &meter->pending.scopes)
		scope_totals_name(scope, totals_scope(&meter->known, scope->id)->name ?: "");
	*totals = meter->pending;
	meter->pending = (struct totals){};
}
