// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/used_files.h"

#define MAX_PENDING 65536
/* Past this a table starts afresh, so a long recording repeats itself and does not grow. */
#define MAX_KNOWN_PATHS (1U << 18)
/* Reads of files that nothing has written share a time if they are this close. It saves space. */
#define SOURCE_TIME_SLACK (10 * NS_PER_MS)

/* One process, from its fork or exec to its next exec or its exit. */
struct program_files {
	struct map versions_read; /* by path: 1 + the version */
	u64 first_write;	  /* no write with a lower number is this program's */
	u64 latest_read;	  /* its time */
};

static void end_program(struct used_files *files, u32 pid)
{
	struct program_files *program = map_get_pointer(&files->programs, pid);

	if (!program)
		return;
	map_deinit(&program->versions_read);
	free(program);
	map_set(&files->programs, pid, 0);
}

static struct program_files *program_of(struct used_files *files, u32 pid)
{
	struct program_files *program = map_get_pointer(&files->programs, pid);

	if (!program) {
		program = xnew(struct program_files);
		program->first_write = files->nr_writes + 1;
		map_set_pointer(&files->programs, pid, program);
	}
	return program;
}

static void forget_versions(struct used_files *files)
{
	map_clear(&files->versions);
	map_for_each(slot, &files->programs)
		map_deinit(&((struct program_files *)map_slot_pointer(slot))->versions_read);
}

/* Of a program's writes of one file with no read between them, the last stands for all. */
static void take_write(struct used_files *files, struct file_use use)
{
	const struct program_files *program = program_of(files, use.pid);
	u64 unread = map_get(&files->unread_writes, use.path);
	struct file_use *earlier = unread ? &files->pending.at[unread - 1] : NULL;

	if (earlier && earlier->pid == use.pid &&
	    map_get(&files->versions, use.path) >= program->first_write) {
		earlier->time = MAX(earlier->time, use.time);
		return;
	}
	if (files->versions.count >= MAX_KNOWN_PATHS)
		forget_versions(files);
	map_set(&files->versions, use.path, ++files->nr_writes);
	*vec_push(&files->pending) = use;
	map_set(&files->unread_writes, use.path, files->pending.count);
}

/* A program's read is kept once for each version of the file. */
static void take_read(struct used_files *files, struct file_use use)
{
	struct program_files *program = program_of(files, use.pid);
	u64 version = map_get(&files->versions, use.path);

	if (map_get(&program->versions_read, use.path) == version + 1)
		return;
	if (program->versions_read.count >= MAX_KNOWN_PATHS)
		map_clear(&program->versions_read);
	map_set(&program->versions_read, use.path, version + 1);
	if (version)
		map_set(&files->unread_writes, use.path, 0);
	else if (program->latest_read && use.time - program->latest_read < SOURCE_TIME_SLACK)
		use.time = program->latest_read;
	program->latest_read = use.time;
	*vec_push(&files->pending) = use;
}

static void take_file(struct used_files *files, const struct wplat_record_file *record)
{
	struct file_use use = { .time = record->header.time, .pid = record->pid };

	use.path = writer_string(files->writer, (const char *)(record + 1));
	if (record->header.flags & WPLAT_FILE_WRITTEN) {
		use.flags = FILE_WRITTEN;
		take_write(files, use);
	} else {
		take_read(files, use);
	}
	if (files->pending.count >= MAX_PENDING)
		used_files_flush(files);
}

void used_files_take(struct used_files *files, const struct wplat_record *record)
{
	const struct wplat_record_fork *fork = (const void *)record;
	const struct wplat_record_exec *exec = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;

	if (record->type == WPLAT_RECORD_FILE)
		take_file(files, (const void *)record);
	else if (record->type == WPLAT_RECORD_FORK && fork->pid == fork->tid)
		end_program(files, fork->pid);
	else if (record->type == WPLAT_RECORD_EXEC)
		end_program(files, exec->pid);
	else if (record->type == WPLAT_RECORD_EXIT && record->flags & WPLAT_EXIT_PROCESS)
		end_program(files, exit->pid);
}

void used_files_flush(struct used_files *files)
{
	writer_file_uses(files->writer, files->pending.at, files->pending.count);
	files->pending.count = 0;
	map_deinit(&files->unread_writes);
}

void used_files_deinit(struct used_files *files)
{
	forget_versions(files);
	map_for_each(slot, &files->programs)
		free(map_slot_pointer(slot));
	map_deinit(&files->programs);
	map_deinit(&files->versions);
	map_deinit(&files->unread_writes);
	vec_deinit(&files->pending);
}
