// SPDX-License-Identifier: GPL-2.0-only
#include "capture/session/stat_sink.h"

/* A thread runs on after its exit record, but not for this long. */
#define KEEP_EXITED_NS (60 * NS_PER_S)

struct stat_sink *stat_sink_create(const struct target *target)
{
	struct stat_sink *sink = xnew(struct stat_sink);

	cgroup_names_init(&sink->cgroups, target->split == WPLAT_SPLIT_CGROUP);
	sink->names = (struct scope_names){ .target = target, .cgroups = &sink->cgroups };
	return sink;
}

void stat_sink_destroy(struct stat_sink *sink)
{
	if (!sink)
		return;
	cgroup_names_deinit(&sink->cgroups);
	scope_names_deinit(&sink->names);
	totals_deinit(&sink->known);
	totals_deinit(&sink->pending);
	map_deinit(&sink->switches);
	map_deinit(&sink->exits);
	free(sink);
}

static void add_scope(struct stat_sink *sink, const struct wplat_record_scope *record)
{
	struct scope_totals *known = totals_scope(&sink->known, record->scope);
	struct scope_totals *scope = totals_scope(&sink->pending, record->scope);
	u64 elapsed_ns = record->header.time - record->began;

	if (record->header.flags & WPLAT_TOTALS_FIRST)
		scope_totals_name(known, scope_names_first(&sink->names, record));
	scope->elapsed_ns += elapsed_ns - known->elapsed_ns;
	known->elapsed_ns = elapsed_ns;
	scope_totals_add_levels(scope, (const u64 *)(record + 1), record->nr_levels);
}

/* Each time that a thread gets a CPU, the delay before it is counted. */
static void add_account(struct stat_sink *sink, const struct wplat_record_account *record)
{
	struct scope_totals *scope = totals_scope(&sink->pending, record->scope);
	auto_free char *name = NULL;
	u32 switches = 0;

	scope->cpu_ns += record->cpu_ns;
	if (!record->account)
		return;
	if (record->header.flags & WPLAT_TOTALS_FIRST)
		name = scope_names_next(&sink->names, record);
	if (name)
		scope_totals_name(totals_scope(&sink->known, record->scope), name);
	for (size_t i = 0; i < WPLAT_NR_DELAYS; i++)
		switches += record->waits.delays[i];
	scope->switches += switches - (u32)map_get(&sink->switches, record->account);
	map_set(&sink->switches, record->account, (u64)record->tid << 32 | switches);
}

/* Forgets the threads that exited before the sweep before this one. */
static void sweep(struct stat_sink *sink, u64 now)
{
	struct map switches = {}, exits = {};

	map_for_each(slot, &sink->switches) {
		u64 exited = map_get(&sink->exits, slot->value >> 32);

		if (!exited || exited > sink->swept)
			map_set(&switches, slot->key, slot->value);
	}
	map_for_each(slot, &sink->exits)
		if (slot->value > sink->swept)
			map_set(&exits, slot->key, slot->value);
	map_deinit(&sink->switches);
	map_deinit(&sink->exits);
	sink->switches = switches;
	sink->exits = exits;
	sink->swept = now;
}

static void add_record(struct stat_sink *sink, const struct wplat_record *record)
{
	const struct wplat_record_cgroup *cgroup = (const void *)record;
	const struct record_loss *loss = (const void *)record;

	switch (record->type) {
	case WPLAT_RECORD_SCOPE:
		add_scope(sink, (const void *)record);
		break;
	case WPLAT_RECORD_ACCOUNT:
		add_account(sink, (const void *)record);
		break;
	case WPLAT_RECORD_CHECKPOINT:
		scope_names_end_checkpoint(&sink->names);
		checkpoint_read_losses(record, sink->losses);
		if (record->time > sink->swept + KEEP_EXITED_NS)
			sweep(sink, record->time);
		break;
	case WPLAT_RECORD_CGROUP:
		cgroup_names_add(&sink->cgroups, cgroup->id, cgroup->parent_id,
				 (const char *)(cgroup + 1));
		break;
	case WPLAT_RECORD_EXIT:
		map_set(&sink->exits, ((const struct wplat_record_exit *)record)->tid,
			record->time);
		break;
	case WPLAT_RECORD_FORK:
		map_set(&sink->exits, ((const struct wplat_record_fork *)record)->tid, 0);
		break;
	case WPLAT_RECORD_EXEC: /* the thread may have taken over the id of one that exited */
		map_set(&sink->exits, ((const struct wplat_record_exec *)record)->tid, 0);
		break;
	case RECORD_LOSS:
		sink->losses[loss->cause] += loss->count;
		break;
	default:
		break;
	}
}

void stat_sink_add(struct stat_sink *sink, byte_vec *batch)
{
	batch_for_each(record, batch)
		add_record(sink, record);
	batch->count = 0;
}

void stat_sink_take(struct stat_sink *sink, struct totals *totals)
{
	vec_for_each(scope, &sink->pending.scopes)
		scope_totals_name(scope, totals_scope(&sink->known, scope->id)->name ?: "");
	*totals = sink->pending;
	sink->pending = (struct totals){};
}
