// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <unistd.h>

#include "symbols/jit.h"
#include "util/file.h"
#include "util/proc.h"

#define REFRESH_INTERVAL (50 * NS_PER_MS)
#define MAX_FILE_BYTES (1U << 30)

void jit_map_init(struct jit_map *map, u32 pid, bool live)
{
	*map = (struct jit_map){ .pid = pid, .live = live, .fd = -1 };
}

void jit_map_deinit(struct jit_map *map)
{
	close_indirect(&map->fd);
	function_table_deinit(&map->functions);
}

/* A process in a container writes to its own /tmp, under its own id. */
static int open_map(const struct jit_map *map)
{
	auto_free char *path = NULL;
	struct proc_status status;

	if (map->live && proc_read_status(map->pid, &status) && !status.ended)
		path = xformat("/proc/%u/root/tmp/perf-%u.map", map->pid, status.own_tgid);
	else
		path = xformat("/tmp/perf-%u.map", map->pid);
	return file_open_regular(path);
}

/* A line is "START SIZE NAME", with the numbers in hexadecimal. */
static void add_line(struct jit_map *map, char *line)
{
	struct function function = { .rank = UINT32_MAX - map->consumed };
	size_t length;

	function.start = strtoull(line, &line, 16);
	function.size = strtoull(line, &line, 16);
	line += strspn(line, " \t");
	length = strcspn(line, "\r");
	if (function.size && length)
		function_table_add(&map->functions, function, line, length);
}

/* New code rarely starts just where the code that it replaces did. */
static void drop_replaced(struct function_table *table)
{
	struct function *at = table->functions.at;
	size_t kept = 0;

	vec_for_each(function, &table->functions) {
		bool overlaps = kept && function->start - at[kept - 1].start < at[kept - 1].size;

		if (!overlaps || function->rank < at[kept - 1].rank)
			at[overlaps ? kept - 1 : kept++] = *function;
	}
	table->functions.count = kept;
}

bool jit_map_refresh(struct jit_map *map, u64 time, bool force)
{
	u64 before = map->consumed;
	auto_free char *text = NULL;
	ssize_t size;

	if (!force && map->checked && time - map->checked < REFRESH_INTERVAL)
		return false;
	map->checked = time;
	if (map->fd < 0)
		map->fd = open_map(map);
	size = MIN(lseek(map->fd, 0, SEEK_END), MAX_FILE_BYTES) - (ssize_t)before;
	if (size <= 0)
		return false;
	text = xcalloc_array(size + 1, 1);
	size = pread(map->fd, text, size, (off_t)before);
	/* A last line with no newline may be only half written. */
	for (char *line = text, *end; line < text + size; line = end + 1) {
		end = memchr(line, '\n', text + size - line);
		if (!end && !force)
			break;
		end = end ?: text + size;
		*end = 0;
		add_line(map, line);
		map->consumed += end + 1 - line;
	}
	function_table_sort(&map->functions);
	drop_replaced(&map->functions);
	return map->consumed > before;
}
