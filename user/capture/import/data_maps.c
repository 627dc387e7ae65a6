// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "capture/import/data_maps.h"
#include "util/file.h"
#include "util/perf_abi.h"

struct data_object {
	struct mapped_file file; /* a space holds it by this; the maps keep one reference */
	char *name;
	char *shared;
};

/* What an MMAP2 record has beyond an MMAP record, unless it has a build id instead. */
struct identity {
	u64 device;
	u64 inode;
	u64 generation;
	u32 protection;
	u32 flags;
};

void data_maps_init(struct data_maps *maps)
{
	*maps = (struct data_maps){};
	file_table_init(&maps->table, false);
}

void data_maps_deinit(struct data_maps *maps)
{
	spaces_deinit(&maps->spaces);
	vec_for_each(object, &maps->objects) {
		free((*object)->name);
		free((*object)->shared);
		free(*object);
	}
	vec_deinit(&maps->objects);
	interner_deinit(&maps->keys);
	file_table_deinit(&maps->table);
}

/* Every anonymous shared mapping is called /dev/zero, so a name alone does not tell them apart. */
static struct data_object *object_for(struct data_maps *maps, const char *mapped,
				      const struct identity *identity)
{
	auto_free char *path = xstrndup_text(mapped, path_length_undeleted(mapped));
	auto_free char *shared = NULL, *key = NULL;
	struct data_object *object;
	bool added;
	u32 index;

	if (identity->flags & MAP_SHARED)
		shared = identity->inode ? xformat("%s, inode %llu", path, identity->inode) :
					   xformat("%s", path);
	key = xformat("%d%s", !!shared, shared ?: path);
	index = interner_add(&maps->keys, key, strlen(key), &added);
	if (!added)
		return maps->objects.at[index];
	object = *vec_push(&maps->objects) = xnew(struct data_object);
	object->file = (struct mapped_file){ .table = &maps->table, .references = 1 };
	object->name = xformat("%s", path_basename(path));
	object->shared = shared ? xformat("%s", shared) : NULL;
	return object;
}

static void take_mapping(struct data_maps *maps, const struct perf_event_header *header, u32 pid,
			 struct cursor body)
{
	struct identity identity = {};
	struct mapping mapping;
	const char *path;

	cursor_u32(&body);
	mapping.start = cursor_u64(&body);
	mapping.end = mapping.start + cursor_u64(&body);
	mapping.offset = cursor_u64(&body);
	if (header->type == PERF_RECORD_MMAP2)
		cursor_copy(&body, &identity, sizeof(identity));
	if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		identity.inode = 0;
	path = cursor_text(&body);
	if (body.failed || mapping.start >= mapping.end)
		return;
	mapping.file = mapped_file_get(&object_for(maps, path, &identity)->file);
	spaces_map(&maps->spaces, pid, mapping);
}

void data_maps_take(struct data_maps *maps, const struct perf_record *record)
{
	const struct perf_event_header *header = record->header;
	struct cursor body = record->body;
	u32 pid = cursor_u32(&body), parent;

	if (header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2) {
		take_mapping(maps, header, pid, body);
	} else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
		spaces_drop(&maps->spaces, pid);
	} else if (header->type == PERF_RECORD_FORK) {
		parent = cursor_u32(&body);
		if (parent != pid)
			spaces_fork(&maps->spaces, pid, parent);
	}
}

struct data_place data_maps_find(const struct data_maps *maps, u32 pid, u64 address)
{
	const struct mapping *mapping = space_find(spaces_get(&maps->spaces, pid), address);
	const struct data_object *object;

	if (!mapping)
		return (struct data_place){ .object = "" };
	object = container_of(mapping->file, const struct data_object, file);
	return (struct data_place){ object->name, object->shared,
				    mapping_offset(mapping, address) };
}
