// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdint.h>
#include <unistd.h>

#include "symbols/jit/perf_map.h"

#define MAX_LINE_BYTES (64 << 10)

/* A line is "START SIZE NAME", with the numbers in hexadecimal. */
static void add_line(struct perf_map *map, char *line, u64 time)
{
	struct jit_code code = { .start = strtoull(line, &line, 16), .from = time };
	u64 size = strtoull(line, &line, 16);
	size_t length;

	line += strspn(line, " \t");
	length = strcspn(line, "\r");
	if (!size || size > UINT32_MAX || !length)
		return;
	code.size = size;
	code.name = interner_add(&map->table.texts, line, length, NULL);
	if (map->relisting)
		jit_table_relist(&map->table, code);
	else
		jit_table_add(&map->table, code);
}

/* Returns how much of @text it took. A last line with no newline may be only half written. */
static size_t add_lines(struct perf_map *map, char *text, size_t size, bool complete, u64 time)
{
	char *line = text, *end;

	text[size] = '\n';
	while (line < text + size) {
		end = rawmemchr(line, '\n');
		if (end == text + size && !complete)
			break;
		*end = 0;
		if (!map->in_line)
			add_line(map, line, time);
		map->in_line = end == text + size;
		line = end + !map->in_line;
	}
	if (line > text || size < MAX_LINE_BYTES)
		return line - text;
	map->in_line = true;
	return size;
}

static void read_lines(struct perf_map *map, bool last, u64 time)
{
	auto_free char *text = xcalloc_array(MAX_LINE_BYTES + 1, 1);
	struct jit_file *file = &map->file;
	u64 size = file->seen.st_size, start, end = jit_file_unread(file, size, &start);

	if (start > file->consumed || end < size)
		jit_file_count_loss(file, SYMFILE_TOO_LONG);
	map->in_line |= start > file->consumed;
	file->consumed = start;
	for (size_t taken = 1; taken && file->consumed < end; file->consumed += taken) {
		/* A hole has no lines. */
		off_t data = lseek(file->input.fd, (off_t)file->consumed, SEEK_DATA);
		ssize_t got;

		if (jit_table_is_full(&map->table)) {
			jit_file_count_loss(file, SYMFILE_TOO_LONG);
			break;
		}
		if (data >= 0 || errno == ENXIO)
			file->consumed = MIN((u64)data, end);
		got = pread(file->input.fd, text, MIN(MAX_LINE_BYTES, end - file->consumed),
			    (off_t)file->consumed);
		got = MAX(got, 0);
		taken = add_lines(map, text, got, last && file->consumed + got == size, time);
	}
	file->nr_read += file->consumed - start;
}

/*
 * A line is dated as early as it can have been written, which is when the file was last looked at.
 * The file's own time is that of its last line, or of all of them if it was written anew.
 */
void perf_map_read(struct jit_file *file, bool rewritten, bool last)
{
	struct perf_map *map = container_of(file, struct perf_map, file);
	size_t known = map->table.codes.count;
	u64 time = known ? file->checked : 0;

	if (rewritten) {
		time = map->outdated ? 0 : file->written ?: time;
		jit_table_retire(&map->table, time);
		map->relisting = true;
		map->in_line = false;
	}
	read_lines(map, last, time);
	if (!rewritten && map->table.codes.count > known) {
		struct jit_code *code = &map->table.codes.at[map->table.codes.count - 1];

		code->from = MAX(code->from, file->written);
	}
	map->outdated = file->written < map->outdated_before;
}
