// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "symbols/source.h"
#include "util/file.h"
#include "util/path.h"
#include "util/path_walk.h"

#define MAX_SOURCE_BYTES (256 << 20)

static bool load(struct source_file *file, const char *path)
{
	auto_close int fd = path_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || status.st_size > MAX_SOURCE_BYTES)
		return false;
	file->changed = status.st_mtime;
	file->text = file_read(NULL, "/proc/self/fd/%d", fd);
	return file->text;
}

static bool load_under(struct source_file *file, const char *prefix)
{
	for (const char *end = file->path; end; end = strchr(end + 1, '/')) {
		auto_free char *path = xformat("%s/%s", prefix, end);

		if (load(file, path))
			return true;
	}
	return false;
}

void source_file_init(struct source_file *file, const char *folder, const char *path,
		      const char *prefix)
{
	*file = (struct source_file){ .path = path_resolve(folder, path) };
	if (!(prefix && *file->path && load_under(file, prefix)) && !load(file, file->path))
		return;
	for (char *rest = file->text, *line; rest && *rest;) {
		line = strsep(&rest, "\n");
		line[strcspn(line, "\r")] = 0;
		*vec_push(&file->lines) = line;
	}
}

void source_file_deinit(struct source_file *file)
{
	free(file->path);
	free(file->text);
	vec_deinit(&file->lines);
}
