// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/depfile.h"
#include "capture/infer/file_clock.h"
#include "capture/infer/file_tracker.h"
#include "capture/infer/named_files.h"
#include "util/path.h"

#define MAX_PROCESSES 65536
#define MAX_HELD_BYTES (64 << 20)
#define MAX_ANCESTORS 256

struct read {
	char *path;
	u64 time;
};

/* What it names stays with it through an exec: in "sh -c 'exec a > b'", a writes b. */
struct tracked_process {
	u32 pid;
	u32 parent;
	u32 user;
	size_t nr_bytes;
	named_file_vec files;
	VEC(struct read) reads;
};

void file_tracker_init(struct file_tracker *tracker, bool all_reads)
{
	*tracker = (struct file_tracker){ .versions = { all_reads, .began = file_clock_now() },
					  .lag = file_clock_lag() };
}

static void process_destroy(struct tracked_process *process)
{
	named_files_deinit(&process->files);
	vec_for_each(read, &process->reads)
		free(read->path);
	vec_deinit(&process->reads);
	free(process);
}

void file_tracker_deinit(struct file_tracker *tracker)
{
	map_for_each(slot, &tracker->processes)
		process_destroy(map_slot_pointer(slot));
	map_deinit(&tracker->processes);
	file_versions_deinit(&tracker->versions);
	vec_deinit(&tracker->batch);
}

static void forget(struct file_tracker *tracker, u32 pid)
{
	struct tracked_process *process = map_get_pointer(&tracker->processes, pid);

	if (!process)
		return;
	tracker->nr_bytes -= process->nr_bytes;
	process_destroy(process);
	map_set(&tracker->processes, pid, 0);
}

/* NULL, with a loss counted, if there is no room for more. */
static struct tracked_process *process_of(struct file_tracker *tracker, u32 pid)
{
	struct tracked_process *process = map_get_pointer(&tracker->processes, pid);

	if (tracker->nr_bytes > MAX_HELD_BYTES ||
	    (!process && tracker->processes.count >= MAX_PROCESSES)) {
		batch_add_loss(&tracker->batch, LOSS_FILE_USE, 1);
		return NULL;
	}
	if (!process) {
		process = xnew(struct tracked_process);
		process->pid = pid;
		map_set_pointer(&tracker->processes, pid, process);
	}
	return process;
}

static void count_path(struct file_tracker *tracker, struct tracked_process *process,
		       const char *path)
{
	size_t size = sizeof(struct named_file) + strlen(path);

	process->nr_bytes += size;
	tracker->nr_bytes += size;
}

/* It takes over @path, which may be NULL. */
static void add_read(struct file_tracker *tracker, struct tracked_process *process, u64 time,
		     char *path)
{
	if (!path)
		return;
	count_path(tracker, process, path);
	*vec_push(&process->reads) = (struct read){ path, time };
}

void file_tracker_fork(struct file_tracker *tracker, u32 pid, u32 parent)
{
	struct tracked_process *process;

	forget(tracker, pid);
	process = process_of(tracker, pid);
	if (process)
		process->parent = parent;
}

/* A copy can be given any mtime, but not any time of birth or of change. */
static s64 time_of_contents(const struct local_file *file)
{
	return MAX(MIN(file->modified, file->changed), file->born);
}

/* A file that was there when the program started is read, unless it is only an output. */
static char *name_read(struct file_tracker *tracker, const struct named_file *named, s64 start)
{
	struct file_versions *versions = &tracker->versions;
	struct local_file file;
	char *name = NULL;

	if (named->role & NAMED_LISTED)
		return file_versions_name_listed(versions, named->path);
	if ((named->role & (NAMED_INPUT | NAMED_OUTPUT)) == NAMED_OUTPUT ||
	    !local_file_init(&file, named->path))
		return NULL;
	if (time_of_contents(&file) < start ||
	    (named->role & NAMED_OUTPUT && file_versions_was_written(versions, file.path)))
		name = file_versions_name_read(versions, &file);
	local_file_deinit(&file);
	return name;
}

void file_tracker_exec(struct file_tracker *tracker, u32 pid, const word_list *words,
		       struct launch launch)
{
	struct tracked_process *process = process_of(tracker, pid);
	s64 start = (s64)launch.time + file_clock_offset();
	size_t first;

	if (!process)
		return;
	process->user = launch.user;
	first = process->files.count;
	named_files_add(&process->files, words, launch);
	if (process->files.count == MAX_NAMED_FILES ||
	    (process->files.count > first && launch.folder && path_is_on_server(launch.folder)))
		batch_add_loss(&tracker->batch, LOSS_FILE_USE, 1);
	for (size_t i = first; i < process->files.count; i++) {
		struct named_file *named = &process->files.at[i];

		count_path(tracker, process, named->path);
		add_read(tracker, process, launch.time, name_read(tracker, named, start));
	}
}

void file_tracker_map(struct file_tracker *tracker, u64 time, u32 pid, const char *path)
{
	struct tracked_process *process = process_of(tracker, pid);

	if (process && process->reads.count < MAX_NAMED_FILES)
		add_read(tracker, process, time,
			 file_versions_name_listed(&tracker->versions, path));
}

static bool descends_from(const struct file_tracker *tracker, const struct tracked_process *process,
			  const struct tracked_process *ancestor)
{
	for (int i = 0; process && process != ancestor && i < MAX_ANCESTORS; i++)
		process = map_get_pointer(&tracker->processes, process->parent);
	return process == ancestor;
}

static bool may_write(const struct named_file *named)
{
	return named->role & NAMED_OUTPUT || !(named->role & NAMED_INPUT);
}

/* Whether another running process, which did not start this one, could as well have written it. */
static bool has_rival(const struct file_tracker *tracker, const struct tracked_process *process,
		      const char *path)
{
	auto_free char *wanted = path_resolve("", path);
	const char *name = strrchr(wanted, '/');

	map_for_each(slot, &tracker->processes) {
		const struct tracked_process *other = map_slot_pointer(slot);

		if (descends_from(tracker, process, other))
			continue;
		vec_for_each(named, &other->files) {
			bool alike = may_write(named) && word_ends_with(named->path, name);
			auto_free char *theirs = alike ? path_resolve("", named->path) : NULL;

			if (theirs && !strcmp(theirs, wanted))
				return true;
		}
	}
	return false;
}

/* When a program that lived from @start to @end finished the file, or 0 if it did not write it. */
static s64 time_of_write(const struct file_tracker *tracker, const struct named_file *named,
			 const struct local_file *file, s64 start, s64 end)
{
	s64 contents = time_of_contents(file), earliest = start - tracker->lag;

	/* A time just before the start could be either side of it, so that takes an output. */
	if (!(named->role & NAMED_OUTPUT))
		return contents >= start && contents <= end ? contents : 0;
	if (contents >= earliest && contents <= end)
		return MAX(contents, start);
	/* It was moved into place, or has been written again since the program ended. */
	if (!(named->role & NAMED_INPUT) && file->changed >= earliest && file->changed <= end)
		return MAX(file->changed, start);
	return file->born >= earliest && file->born <= end ? end : 0;
}

static void read_depfile(struct file_tracker *tracker, struct tracked_process *process,
			 const struct named_file *named)
{
	auto_free char *text = local_file_read(named->path, process->user, 0);
	word_list inputs = {};

	depfile_parse(text ?: "", &inputs);
	vec_for_each(input, &inputs) {
		auto_free char *path = path_join(named->folder, *input);

		if (path)
			add_read(tracker, process, named->since,
				 file_versions_name_listed(&tracker->versions, path));
	}
	words_deinit(&inputs);
}

/* A child ends before its parent, so of those that name a file the innermost is its writer. */
static bool is_writer(struct file_tracker *tracker, const struct tracked_process *process,
		      const struct named_file *named, const struct local_file *file)
{
	if (file_versions_has_writer(&tracker->versions, file))
		return false;
	if (named->role & NAMED_OUTPUT)
		return true;
	if (has_rival(tracker, process, named->path))
		file_versions_add_dispute(&tracker->versions, file);
	return !file_versions_is_disputed(&tracker->versions, file);
}

struct ending {
	u64 time;
	s64 offset;
	byte_vec writes;
	struct interner replaced; /* files that it wrote, and no other process before it */
};

static void check_for_write(struct file_tracker *tracker, struct tracked_process *process,
			    const struct named_file *named, struct ending *ending)
{
	struct local_file file;
	s64 written;

	if (!may_write(named) || !local_file_init(&file, named->path))
		return;
	written = time_of_write(tracker, named, &file, (s64)named->since + ending->offset,
				(s64)ending->time + ending->offset);
	if (written && is_writer(tracker, process, named, &file)) {
		if (named->role & NAMED_DEPFILE)
			read_depfile(tracker, process, named);
		if (!file_versions_was_written(&tracker->versions, file.path))
			interner_add_text(&ending->replaced, file.path);
		file_versions_add_write(&tracker->versions, &file);
		batch_add_file(&ending->writes, written - ending->offset, process->pid, file.path,
			       WPLAT_FILE_WRITTEN);
	}
	local_file_deinit(&file);
}

void file_tracker_exit(struct file_tracker *tracker, u64 time, u32 pid)
{
	struct tracked_process *process = map_get_pointer(&tracker->processes, pid);
	struct ending ending = { time, .offset = file_clock_offset() };
	size_t nr_replaced;

	if (!process)
		return;
	/* Depfiles go first, as ninja is about to delete them. */
	vec_for_each(named, &process->files)
		if (named->role & NAMED_DEPFILE)
			check_for_write(tracker, process, named, &ending);
	vec_for_each(named, &process->files)
		if (!(named->role & NAMED_DEPFILE))
			check_for_write(tracker, process, named, &ending);
	/* What an earlier build left in an output's place was not an input. */
	nr_replaced = interner_count(&ending.replaced);
	vec_for_each(read, &process->reads)
		if (interner_add_text(&ending.replaced, read->path) >= nr_replaced)
			batch_add_file(&tracker->batch, read->time, pid, read->path, 0);
	if (ending.writes.count)
		bytes_append(&tracker->batch, ending.writes.at, ending.writes.count);
	vec_deinit(&ending.writes);
	interner_deinit(&ending.replaced);
	forget(tracker, pid);
}

void file_tracker_finish(struct file_tracker *tracker, u64 time)
{
	u32_vec pids = {};

	map_for_each(slot, &tracker->processes)
		*vec_push(&pids) = slot->key;
	vec_for_each(pid, &pids)
		file_tracker_exit(tracker, time, *pid);
	vec_deinit(&pids);
}
