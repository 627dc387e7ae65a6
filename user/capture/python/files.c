// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/python/files.h"
#include "symbols/elf.h"
#include "util/file.h"

#define LEAST_INTERPRETER_BYTES (1 << 20)
#define NO_INTERPRETER 1
/* A session that is left on sees new binaries for ever. */
#define MAX_KNOWN_FILES 16384

static enum symfile_result check(int fd, const struct stat *status, const void *context)
{
	const struct mapped_file *file = context;
	char build_id[BUILD_ID_HEX_SIZE];
	Elf *elf;

	if (file->inode || !*file->build_id)
		return status->st_ino == (file->inode ?: file->input.status.st_ino) ?
			       SYMFILE_OPENED :
			       SYMFILE_MISSING;
	elf = elf_open(fd);
	elf_build_id(elf, build_id);
	elf_end(elf);
	return strcmp(build_id, file->build_id) != 0 ? SYMFILE_MISSING : SYMFILE_OPENED;
}

/* Leaves EREMOTE in errno if the file is on a server. */
int python_files_open(u32 pid, const struct mapping *mapping)
{
	struct symfile_request places[] = {
		{ .pid = pid, .path = mapping->file->path },
		{ .path = mapping->file->path },
		{ .pid = pid, .start = mapping->start, .end = mapping->end },
		{ .pid = pid },
	};
	enum symfile_result result = SYMFILE_MISSING;
	struct symfile file = { .fd = -1 };

	for (size_t i = 0; i < ARRAY_SIZE(places) && result < SYMFILE_SLOW; i++) {
		places[i].local_only = true;
		places[i].check = check;
		places[i].context = mapping->file;
		result = symfile_open(&file, &places[i]);
	}
	errno = result == SYMFILE_SLOW ? EREMOTE : ENOENT;
	return file.fd;
}

/* Only its name can be gone by. */
static void note_remote(const char *path, byte_vec *batch)
{
	const char *name = path_basename(path);
	auto_free char *note = xformat(
		"%s is on a file server, so it has only native frames: run a copy on a local disk",
		path);

	if (!strncmp(name, "python3", 7) || !strncmp(name, "libpython3.", 11))
		batch_add_info(batch, PYTHON_NOTE_KEY, note);
}

/* Returns the entry for the table, which is 0 if another process may have better luck. */
static u64 examine(u32 pid, const struct mapping *mapping, byte_vec *batch)
{
	const struct mapped_file *file = mapping->file;
	struct python_interpreter found;
	auto_free char *note = NULL;
	auto_close int fd = -1;

	if (file->kind != FILE_ON_DISK || *file->path != '/' ||
	    (!file->deferred && file->input.status.st_size < LEAST_INTERPRETER_BYTES))
		return NO_INTERPRETER;
	fd = python_files_open(pid, mapping);
	if (fd < 0 && errno != EREMOTE)
		return 0;
	if (fd < 0) {
		note_remote(file->path, batch);
		return NO_INTERPRETER;
	}
	if (python_interpreter_read(fd, &found) == PYTHON_SUPPORTED)
		return (size_t)memcpy(xnew(struct python_interpreter), &found, sizeof(found));
	if (found.support != PYTHON_ABSENT) {
		note = python_interpreter_note(&found, file->path);
		batch_add_info(batch, PYTHON_NOTE_KEY, note);
	}
	return NO_INTERPRETER;
}

static void keep_only_interpreters(struct python_files *files)
{
	struct map kept = {};

	map_for_each(slot, &files->by_serial)
		if (slot->value != NO_INTERPRETER)
			map_set(&kept, slot->key, slot->value);
	map_deinit(&files->by_serial);
	files->by_serial = kept;
}

const struct python_interpreter *python_files_get(struct python_files *files, u32 pid,
						  const struct mapping *mapping, byte_vec *batch)
{
	u32 serial = mapping->file->serial;
	u64 entry = map_get(&files->by_serial, serial);

	if (!entry) {
		if (files->by_serial.count == MAX_KNOWN_FILES)
			keep_only_interpreters(files);
		entry = examine(pid, mapping, batch);
		map_set(&files->by_serial, serial, entry);
	}
	return entry == NO_INTERPRETER ? NULL : (void *)(size_t)entry;
}

void python_files_deinit(struct python_files *files)
{
	map_for_each(slot, &files->by_serial)
		if (slot->value != NO_INTERPRETER)
			free(map_slot_pointer(slot));
	map_deinit(&files->by_serial);
}
