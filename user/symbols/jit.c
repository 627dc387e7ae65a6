// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdint.h>
#include <unistd.h>

#include "symbols/jit.h"
#include "util/proc.h"

#define REFRESH_INTERVAL (50 * NS_PER_MS)
/* Fetching a map from a file server takes a process, and may take a twentieth of the time. */
#define FETCH_RATIO 20
#define MAX_LINE_BYTES (64 << 10)

void jit_map_init(struct jit_map *map, u32 pid, bool live)
{
	*map = (struct jit_map){ .pid = pid, .live = live, .input.fd = -1 };
}

void jit_map_deinit(struct jit_map *map)
{
	symfile_close(&map->input);
	vec_for_each(run, &map->runs)
		function_table_deinit(run);
	vec_deinit(&map->runs);
}

/* A hard link or a bind mount can lead to another user's file as well as a symbolic link can. */
static enum symfile_result check_owner(int fd, const struct stat *status, const void *context)
{
	const struct jit_map *map = context;

	if (status->st_mode & S_IROTH)
		return SYMFILE_OPENED;
	if (map->own_pid ? !map->uid || map->uid == status->st_uid : status->st_nlink == 1)
		return SYMFILE_OPENED;
	return SYMFILE_REFUSED;
}

/* Sets *@start to where reading goes on in a file of @size bytes, and returns where it ends. */
static u64 unread_part(const struct jit_map *map, u64 size, u64 *start)
{
	*start = !map->nr_read && size > JIT_MAX_BYTES ? size - JIT_MAX_BYTES / 2 : map->consumed;
	return MIN(size, *start + JIT_MAX_BYTES - map->nr_read);
}

static bool copy_unread(int from, int to, u64 room, const void *context)
{
	struct stat status;
	u64 start, end;

	if (fstat(from, &status))
		return false;
	end = unread_part(context, status.st_size, &start);
	return end <= start || (end - start <= room && symfile_copy_range(from, to, start, end));
}

static void count_loss(struct jit_map *map, enum symfile_result result)
{
	if (result == SYMFILE_OPENED || result == SYMFILE_MISSING || map->counted)
		return;
	symfile_count_loss(result);
	map->counted = true;
}

/* A process in a container writes to its own /tmp, under its own id. */
static void open_map(struct jit_map *map)
{
	struct symfile_request request = { .check = check_owner,
					   .copy = copy_unread,
					   .context = map };
	auto_free char *path = NULL;
	struct proc_status status;

	if (map->live && proc_read_status(map->pid, &status) && !status.ended) {
		request.pid = map->pid;
		map->own_pid = status.own_tgid;
		map->uid = status.uid;
	}
	path = xformat("/tmp/perf-%u.map", request.pid ? map->own_pid : map->pid);
	request.path = path;
	count_loss(map, symfile_open(&map->input, &request));
}

/* A line is "START SIZE NAME", with the numbers in hexadecimal. */
static void add_line(struct jit_map *map, struct function_table *run, char *line)
{
	struct function function = { .rank = UINT32_MAX - map->nr_lines++ };
	size_t length;

	function.start = strtoull(line, &line, 16);
	function.size = strtoull(line, &line, 16);
	line += strspn(line, " \t");
	length = strcspn(line, "\r");
	if (function.size && length)
		function_table_add(run, function, line, length);
}

/* Returns how much of @text it took. A last line with no newline may be only half written. */
static size_t add_lines(struct jit_map *map, struct function_table *run, char *text, size_t size,
			bool complete)
{
	char *line = text, *end;

	text[size] = '\n';
	while (line < text + size) {
		end = rawmemchr(line, '\n');
		if (end == text + size && !complete)
			break;
		*end = 0;
		if (!map->in_line)
			add_line(map, run, line);
		map->in_line = end == text + size;
		line = end + !map->in_line;
	}
	if (line > text || size < MAX_LINE_BYTES)
		return line - text;
	map->in_line = true;
	return size;
}

static void read_lines(struct jit_map *map, struct function_table *run, u64 size, bool force)
{
	auto_free char *text = xcalloc_array(MAX_LINE_BYTES + 1, 1);
	u64 start, end = unread_part(map, size, &start);

	if (start > map->consumed || end < size)
		count_loss(map, SYMFILE_TOO_LONG);
	map->in_line |= start > map->consumed;
	map->consumed = start;
	for (size_t taken = 1; taken && map->consumed < end; map->consumed += taken) {
		/* A hole has no lines. */
		off_t data = lseek(map->input.fd, (off_t)map->consumed, SEEK_DATA);
		ssize_t got;

		if (data >= 0 || errno == ENXIO)
			map->consumed = MIN((u64)data, end);
		got = pread(map->input.fd, text, MIN(MAX_LINE_BYTES, end - map->consumed),
			    (off_t)map->consumed);
		got = MAX(got, 0);
		taken = add_lines(map, run, text, got, force && map->consumed + got == size);
	}
	map->nr_read += map->consumed - start;
}

/* New code rarely starts just where the code that it replaces did. */
static void sort_and_drop_replaced(struct function_table *table)
{
	size_t kept = 0;

	function_table_sort(table);
	vec_for_each(function, &table->functions) {
		struct function *at = table->functions.at;
		bool overlaps = kept && function->start - at[kept - 1].start < at[kept - 1].size;

		if (!overlaps || function->rank < at[kept - 1].rank)
			at[overlaps ? kept - 1 : kept++] = *function;
	}
	table->functions.count = kept;
}

/* Takes over @run. */
static void add_run(struct jit_map *map, struct function_table run)
{
	while (map->runs.count &&
	       map->runs.at[map->runs.count - 1].functions.count <= 2 * run.functions.count) {
		struct function_table older = map->runs.at[--map->runs.count];

		vec_for_each(function, &run.functions) {
			const char *name = function_name(&run, function);

			function_table_add(&older, *function, name, strlen(name));
		}
		function_table_deinit(&run);
		run = older;
	}
	sort_and_drop_replaced(&run);
	*vec_push(&map->runs) = run;
}

bool jit_map_refresh(struct jit_map *map, u64 time, bool force)
{
	struct function_table run = {};
	struct stat status;
	u64 began;

	if (!force && time < map->next_check)
		return false;
	began = clock_now();
	if (map->input.fd < 0)
		open_map(map);
	map->next_check = time + MAX(REFRESH_INTERVAL,
				     map->input.remote ? FETCH_RATIO * (clock_now() - began) : 0);
	if (map->input.fd < 0)
		return false;
	if (!fstat(map->input.fd, &status) && (force || (u64)status.st_size != map->size)) {
		map->size = status.st_size;
		read_lines(map, &run, map->size, force);
	}
	if (map->input.remote || !symfile_may_be_held(&map->input))
		symfile_close(&map->input);
	if (!run.functions.count)
		return false;
	add_run(map, run);
	return true;
}

/* The last function of @run that starts before @end. */
static const struct function *last_before(const struct function_table *run, u64 end)
{
	size_t count = vec_count_leading(function, &run->functions, function->start < end);

	return count ? &run->functions.at[count - 1] : NULL;
}

static bool is_replaced(const struct jit_map *map, size_t index, const struct function *function)
{
	while (++index < map->runs.count) {
		const struct function *newer =
			last_before(&map->runs.at[index], function->start + function->size);

		if (newer && newer->start + newer->size > function->start)
			return true;
	}
	return false;
}

const char *jit_map_find(const struct jit_map *map, u64 address, u64 *start)
{
	for (size_t index = map->runs.count; index--;) {
		const struct function *function =
			function_table_find(&map->runs.at[index], address);

		if (!function)
			continue;
		if (is_replaced(map, index, function))
			break;
		*start = function->start;
		return function_name(&map->runs.at[index], function);
	}
	return NULL;
}
