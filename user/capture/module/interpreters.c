// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/module/interpreters.h"
#include "util/file.h"
#include "util/program.h"

static bool is_named_python(const char *path)
{
	const char *name = path_basename(path);

	return !strncmp(name, "python", 6) || !strncmp(name, "libpython", 9);
}

static enum symfile_result accept_any(int fd, const struct stat *status, const void *context)
{
	return SYMFILE_OPENED;
}

/* Whatever goes wrong here is met again, and noted, when the file is mapped. */
void interpreters_add_command(struct interpreters *interpreters, const char *program)
{
	struct symfile_request request = { .local_only = true, .check = accept_any };
	struct python_interpreter found;
	auto_free char *path = NULL;
	struct symfile file;

	if (!interpreters->link || interpreters->refused || !is_named_python(program))
		return;
	path = program_find(program);
	request.path = path;
	if (!path || symfile_open(&file, &request) != SYMFILE_OPENED)
		return;
	if (python_interpreter_read(file.fd, &found) == PYTHON_SUPPORTED)
		error_destroy(module_add_python(interpreters->link, interpreters->fd, file.fd,
						&found.layout));
	symfile_close(&file);
}

static void note_refusal(byte_vec *batch, const char *path, const char *reason)
{
	auto_free char *note = xformat("%s has only native frames: %s", path, reason);

	batch_add_info(batch, PYTHON_NOTE_KEY, note);
}

/* Returns false if the file cannot be reached through this process, which may be gone. */
static bool tell(struct interpreters *interpreters, const struct record_map *map,
		 const struct wplat_python *layout, byte_vec *batch)
{
	const char *path = map->mapping.file->path;
	struct error *error = NULL;
	auto_close int fd = -1;

	if (interpreters->refused) {
		note_refusal(
			batch, path,
			"the loaded module is older than wplat: reload it, or use --engine perf");
		return true;
	}
	fd = python_files_open(map->pid, &map->mapping);
	if (fd >= 0)
		error = module_add_python(interpreters->link, interpreters->fd, fd, layout);
	/* The last drain comes after the stop. */
	if (error && error->code != EBUSY)
		note_refusal(batch, path, error->message);
	error_destroy(error);
	return fd >= 0;
}

/* An outsider may yet join the target, but its files are read only if their names suggest it. */
static void add_mapping(struct interpreters *interpreters, struct record_map map, byte_vec *batch)
{
	const struct mapped_file *file = map.mapping.file;
	const struct python_interpreter *found;
	byte_vec unheard = {};
	bool inside;

	if (!file || map_get(&interpreters->told, file->serial))
		return;
	inside = scope_filter_has(interpreters->filter, map.pid);
	if (!inside && !is_named_python(file->path))
		return;
	found = python_files_get(&interpreters->files, map.pid, &map.mapping,
				 inside ? batch : &unheard);
	if (found && tell(interpreters, &map, &found->layout, inside ? batch : &unheard))
		map_set(&interpreters->told, file->serial, 1);
	vec_deinit(&unheard);
}

void interpreters_add_mapped(struct interpreters *interpreters, byte_vec *batch, size_t from)
{
	while (interpreters->link && from < batch->count) {
		const struct wplat_record *record = (const void *)(batch->at + from);

		from += record->size;
		if (record->type == RECORD_MAP)
			add_mapping(interpreters, *(const struct record_map *)record, batch);
	}
}

void interpreters_deinit(struct interpreters *interpreters)
{
	python_files_deinit(&interpreters->files);
	map_deinit(&interpreters->told);
}
