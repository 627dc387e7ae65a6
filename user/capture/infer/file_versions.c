// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/file_versions.h"
#include "capture/infer/words.h"

#define MAX_ENTRIES (1U << 18)
#define MAX_PATH_BYTES (32 << 20)
#define DISPUTED (~0ULL)

void file_versions_deinit(struct file_versions *versions)
{
	interner_deinit(&versions->paths);
	vec_deinit(&versions->facts);
	map_deinit(&versions->writers);
	*versions = (struct file_versions){ versions->all_reads, .began = versions->began };
}

static void make_room(struct file_versions *versions)
{
	if (versions->facts.count >= MAX_ENTRIES || versions->writers.count >= MAX_ENTRIES ||
	    versions->paths.bytes.count >= MAX_PATH_BYTES)
		file_versions_deinit(versions);
}

static u32 id_of(struct file_versions *versions, const char *path)
{
	u32 id = interner_add_text(&versions->paths, path);

	vec_reach(&versions->facts, id);
	return id;
}

void file_versions_add_write(struct file_versions *versions, const struct local_file *file)
{
	u32 id;

	make_room(versions);
	id = id_of(versions, file->path);
	versions->facts.at[id].written = file->version;
	map_set(&versions->writers, file->version, id + 1);
}

void file_versions_add_dispute(struct file_versions *versions, const struct local_file *file)
{
	make_room(versions);
	map_set(&versions->writers, file->version, DISPUTED);
}

bool file_versions_is_disputed(const struct file_versions *versions, const struct local_file *file)
{
	return map_get(&versions->writers, file->version) == DISPUTED;
}

bool file_versions_has_writer(const struct file_versions *versions, const struct local_file *file)
{
	return map_get(&versions->writers, file->version) &&
	       !file_versions_is_disputed(versions, file);
}

bool file_versions_was_written(struct file_versions *versions, const char *path)
{
	u32 id;

	make_room(versions);
	id = id_of(versions, path);
	return versions->facts.at[id].written;
}

char *file_versions_name_read(struct file_versions *versions, const struct local_file *file)
{
	/* It may have been moved or linked since, and reads are paired with writes by their paths. */
	if (file_versions_has_writer(versions, file)) {
		u32 id = map_get(&versions->writers, file->version) - 1;

		if (versions->facts.at[id].written == file->version)
			return xformat("%s", interner_get(&versions->paths, id));
	}
	/*
	 * Something unseen has written it again, so the known writer is the wrong one. An archive is
	 * still its maker's after ranlib or Go's driver has stamped it.
	 */
	if (file_versions_was_written(versions, file->path) && !word_ends_with(file->path, ".a"))
		return NULL;
	/* The writer of a new file may be running yet, as rustc is when its .rmeta is read. */
	return versions->all_reads || file->changed >= versions->began ? xformat("%s", file->path) :
									 NULL;
}

char *file_versions_name_listed(struct file_versions *versions, const char *path)
{
	struct local_file file;
	u32 id, old;
	char *name;

	make_room(versions);
	id = id_of(versions, path);
	old = versions->facts.at[id].old;
	if (old && !versions->facts.at[old - 1].written)
		return versions->all_reads ?
			       xformat("%s", interner_get(&versions->paths, old - 1)) :
			       NULL;
	if (!local_file_init(&file, path))
		return NULL;
	old = file.changed < versions->began ? id_of(versions, file.path) + 1 : 0;
	versions->facts.at[id].old = old;
	name = file_versions_name_read(versions, &file);
	local_file_deinit(&file);
	return name;
}
