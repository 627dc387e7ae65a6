// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jit/process.h"

#define MAX_ANCESTORS 16

struct jit_process *jit_process_create(u32 pid, bool live)
{
	struct jit_process *process = xnew(struct jit_process);

	process->references = 1;
	process->owner = (struct jit_owner){ .pid = pid, .live = live, .tmp = -1 };
	jit_file_init(&process->map.file, &process->owner);
	jit_file_init(&process->dump.file, &process->owner);
	return process;
}

void jit_process_put(struct jit_process *process)
{
	while (process && !--process->references) {
		struct jit_process *parent = process->parent;

		jit_file_deinit(&process->map.file);
		jit_table_deinit(&process->map.table);
		jit_file_deinit(&process->dump.file);
		jit_table_deinit(&process->dump.table);
		close_indirect(&process->owner.tmp);
		free(process);
		process = parent;
	}
}

void jit_process_inherit(struct jit_process *process, struct jit_process *parent, u64 forked)
{
	const struct jit_process *at = parent;

	for (int depth = 1; at != process && at->parent && depth < MAX_ANCESTORS; depth++)
		at = at->parent;
	if (at == process || at->parent)
		return;
	parent->references++;
	process->parent = parent;
	process->forked = forked;
}

void jit_process_set_dump(struct jit_process *process, const char *path)
{
	struct jit_file *file = &process->dump.file;

	free(file->path);
	file->path = xformat("%s", path);
	file->checked = file->next_open = 0;
}

void jit_process_refresh(struct jit_process *process, u64 time, bool last)
{
	for (struct jit_process *at = process; at; time = at->forked, at = at->parent) {
		u32 changes = jit_file_refresh(&at->map.file, time, last, perf_map_read);

		if (at->dump.file.path)
			changes += jit_file_refresh(&at->dump.file, time, last, jitdump_read);
		at->generation += changes;
		process->generation += changes;
	}
}

static void describe(struct jit_place *place, const struct jit_table *table,
		     const struct jit_code *code, u64 address)
{
	const struct jit_line *line = jit_table_line(table, code, address);

	place->id = map_mix((size_t)table) + (code - table->codes.at);
	place->start = code->start;
	place->name = interner_get(&table->texts, code->name);
	place->file = line ? interner_get(&table->texts, line->file) : NULL;
	place->line = line ? line->line : 0;
}

/* Code may run before it is listed: @or_next takes the first that was listed there afterwards. */
static bool find_in(struct jit_place *place, const struct jit_table *table, u64 address, u64 time,
		    bool or_next)
{
	struct jit_match match = jit_table_find(table, address, time);
	const struct jit_code *code = match.code ?: or_next ? match.next : NULL;

	if (match.next)
		place->expires = MIN(place->expires, match.next->from);
	if (match.code)
		place->expires = MIN(place->expires, match.code->until);
	if (code)
		describe(place, table, code, address);
	return code;
}

static bool find_own(struct jit_place *place, const struct jit_process *process, u64 address,
		     u64 time, bool or_next)
{
	place->certain &= !jitdump_lags(&process->dump, time) && !process->map.outdated;
	return find_in(place, &process->dump.table, address, time, or_next) ||
	       find_in(place, &process->map.table, address, time, or_next);
}

struct jit_place jit_process_find(const struct jit_process *process, u64 address, u64 time)
{
	struct jit_place place = { .expires = JIT_FOREVER, .certain = true };
	bool found = find_own(&place, process, address, time, false);
	u64 expires = place.expires;

	for (const struct jit_process *at = process; !found && at->parent; at = at->parent)
		found = find_own(&place, at->parent, address, at->forked, false);
	place.expires = expires;
	found = found || find_own(&place, process, address, time, true);
	place.certain &= found;
	return place;
}
