// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/spaces.h"

static void space_put(struct space *space)
{
	if (!space || --space->references)
		return;
	vec_for_each(mapping, &space->mappings)
		mapped_file_put(mapping->file);
	vec_deinit(&space->mappings);
	free(space);
}

static void replace(struct spaces *spaces, u32 pid, struct space *space)
{
	space_put(map_get_pointer(&spaces->by_pid, pid));
	map_set_pointer(&spaces->by_pid, pid, space);
}

static struct space *unshared_space(struct spaces *spaces, u32 pid)
{
	struct space *old = map_get_pointer(&spaces->by_pid, pid), *space;

	if (old && old->references == 1)
		return old;
	space = xnew(struct space);
	space->references = 1;
	if (old) {
		space->program = old->program;
		vec_for_each(mapping, &old->mappings) {
			*vec_push(&space->mappings) = *mapping;
			mapped_file_get(mapping->file);
		}
	}
	replace(spaces, pid, space);
	return space;
}

static size_t first_ending_after(const struct space *space, u64 address)
{
	return vec_count_leading(mapping, &space->mappings, mapping->end <= address);
}

void spaces_map(struct spaces *spaces, u32 pid, struct mapping mapping)
{
	struct space *space = unshared_space(spaces, pid);
	size_t first = first_ending_after(space, mapping.start), last = first, count = 0;
	struct mapping pieces[3], *at = vec_reserve(&space->mappings, 2);

	while (last < space->mappings.count && at[last].start < mapping.end)
		last++;
	if (first < last && at[first].start < mapping.start)
		pieces[count++] =
			(struct mapping){ at[first].start, mapping.start, at[first].offset,
					  mapped_file_get(at[first].file) };
	pieces[count++] = mapping;
	if (first < last && at[last - 1].end > mapping.end)
		pieces[count++] =
			(struct mapping){ mapping.end, at[last - 1].end,
					  at[last - 1].offset + mapping.end - at[last - 1].start,
					  mapped_file_get(at[last - 1].file) };
	for (size_t i = first; i < last; i++)
		mapped_file_put(at[i].file);
	memmove(at + first + count, at + last, (space->mappings.count - last) * sizeof(*at));
	memcpy(at + first, pieces, count * sizeof(*at));
	space->mappings.count += count - (last - first);
}

void spaces_set_program(struct spaces *spaces, u32 pid, const struct mapped_file *file)
{
	unshared_space(spaces, pid)->program = file->serial;
}

void spaces_fork(struct spaces *spaces, u32 pid, u32 parent_pid)
{
	struct space *space = map_get_pointer(&spaces->by_pid, parent_pid);

	if (space)
		space->references++;
	replace(spaces, pid, space);
}

void spaces_drop(struct spaces *spaces, u32 pid)
{
	replace(spaces, pid, NULL);
}

void spaces_deinit(struct spaces *spaces)
{
	map_for_each(slot, &spaces->by_pid)
		space_put(map_slot_pointer(slot));
	map_deinit(&spaces->by_pid);
}

const struct space *spaces_get(const struct spaces *spaces, u32 pid)
{
	return map_get_pointer(&spaces->by_pid, pid);
}

const struct mapping *space_find_after(const struct space *space, u64 address)
{
	size_t index = space ? first_ending_after(space, address) : 0;

	return space && index < space->mappings.count ? &space->mappings.at[index] : NULL;
}

const struct mapping *space_find(const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find_after(space, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}
