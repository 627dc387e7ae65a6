// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/file_sweep.h"

#define FEW_FILES 256

void file_table_unload_unmapped(struct file_table *table)
{
	VEC(struct mapped_file *) parsed = {};

	pthread_mutex_lock(&table->lock);
	vec_for_each(file, &table->files)
		if ((*file)->parsed && !(*file)->references)
			*vec_push(&parsed) = *file;
	pthread_mutex_unlock(&table->lock);
	vec_for_each(file, &parsed)
		mapped_file_unload(*file, ~0ULL);
	vec_deinit(&parsed);
}

static bool is_unused(const struct mapped_file *file)
{
	return !file->references && !file->parsed;
}

static void renumber(struct map *by_build, const struct interner *old, struct interner *builds)
{
	struct map kept = {};

	map_for_each(slot, by_build)
		if (!is_unused(map_slot_pointer(slot)))
			map_set(&kept, interner_add_text(builds, interner_get(old, slot->key)),
				slot->value);
	map_deinit(by_build);
	*by_build = kept;
}

static void free_unused(struct file_table *table)
{
	struct interner keys = {}, builds = {};
	size_t kept = 0;

	renumber(&table->latest, &table->builds, &builds);
	renumber(&table->deferred, &table->builds, &builds);
	for (size_t id = 0; id < table->files.count; id++) {
		struct mapped_file *file = table->files.at[id];

		if (is_unused(file)) {
			free(file->path);
			free(file);
			continue;
		}
		interner_add_text(&keys, interner_get(&table->keys, id));
		table->files.at[kept++] = file;
	}
	table->files.count = kept;
	interner_deinit(&table->keys);
	interner_deinit(&table->builds);
	table->keys = keys;
	table->builds = builds;
}

void file_table_sweep(struct file_table *table)
{
	size_t nr_unused = 0;

	pthread_mutex_lock(&table->lock);
	if (table->files.count >= FEW_FILES)
		vec_for_each(file, &table->files)
			nr_unused += is_unused(*file);
	if (nr_unused >= MAX(table->files.count / 2, FEW_FILES))
		free_unused(table);
	pthread_mutex_unlock(&table->lock);
}
