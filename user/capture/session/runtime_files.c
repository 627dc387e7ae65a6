// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <time.h>
#include <unistd.h>

#include "capture/base/batch.h"
#include "capture/session/runtime_files.h"
#include "capture/session/runtime_options.h"
#include "symbols/jvm/jvm.h"
#include "util/file.h"
#include "util/path_walk.h"
#include "util/proc.h"
#include "util/stall.h"

/* Node opens a log for each thread that runs scripts, just as that gets memory for its code. */
#define SWEEP_INTERVAL (100 * NS_PER_MS)
#define MAX_FOLDERS 8
#define LOG_START_BYTES (16 << 10)
#define STALL_KEY (1ULL << 62)

/* One of the command's processes. */
struct process {
	u32 pid;
	u32 own_pid;	 /* in its own PID namespace */
	bool may_log;	 /* it has mapped Node, or memory for generated code */
	bool is_runtime; /* a JVM, Node, or another program with V8 that has opened a log */
	bool wants_map;	 /* by its own arguments, like the next */
	bool may_want_log;
	u8 sweeps_due;
	u64 next_sweep;
	struct interner folders; /* where it has worked */
};

struct runtime_files {
	struct map processes; /* by pid */
	u32_vec due;	      /* pids */
	u32_vec maps;	      /* pids */
	time_t began;
};

/* The search of one folder, which may be on a file server. */
struct sweep {
	char *folder;
	u32 pid; /* whose root it is under, or 0 */
	u32 own_pid;
	bool found;
};

static void add_process(struct runtime_files *files, u32 pid)
{
	struct process *process = xnew(struct process);

	process->pid = process->own_pid = pid;
	map_set_pointer(&files->processes, pid, process);
}

struct runtime_files *runtime_files_create(u32 command)
{
	struct runtime_files *files = xnew(struct runtime_files);

	files->began = time(NULL) - 1;
	add_process(files, command);
	return files;
}

/* With no option that asks for more, V8 logs only its version and its use of memory. */
static bool is_needless_log(int folder, const char *name)
{
	static const char *const kinds[] = { "v8-", "new,", "delete,", "heap-" };
	auto_close int handle = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	auto_close int fd = file_reopen_regular(handle);
	char text[LOG_START_BYTES] = "", *line = text;

	if (read(fd, text, sizeof(text) - 1) <= 0)
		return false;
	for (char *end; (end = strchr(line, '\n')); line = end + 1) {
		bool known = false;

		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			known |= !strncmp(line, kinds[i], strlen(kinds[i]));
		if (!known)
			return false;
	}
	return line > text;
}

static void run_sweep(void *data)
{
	struct sweep *sweep = data;
	auto_free char *pattern = xformat("isolate-0x+([0-9a-f])?(-%u)-v8.log", sweep->own_pid);
	auto_close int handle = path_walk(sweep->pid, sweep->folder, NULL);
	int fd = openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!fnmatch(pattern, entry->d_name, FNM_EXTMATCH) &&
		    is_needless_log(fd, entry->d_name))
			sweep->found |= !unlinkat(fd, entry->d_name, 0);
	closedir(folder);
}

static void discard_sweep(void *data)
{
	free(((struct sweep *)data)->folder);
	free(data);
}

static void add_folder(struct process *process, const char *path)
{
	if (path && *path == '/' && interner_count(&process->folders) < MAX_FOLDERS)
		interner_add_text(&process->folders, path);
}

/* Of one that was never seen, the best guess is our own folder. */
static void remove_logs(struct process *process)
{
	auto_free char *now = file_read_link("/proc/%u/cwd", process->pid);
	auto_free char *ours = get_current_dir_name();
	struct proc_status status;

	if (proc_read_status(process->pid, &status) && !status.ended)
		process->own_pid = status.own_tgid;
	add_folder(process, now ?: ours);
	for (u32 i = 0; i < interner_count(&process->folders); i++) {
		struct sweep *sweep = xnew(struct sweep);

		*sweep = (struct sweep){ xformat("%s", interner_get(&process->folders, i)),
					 now ? process->pid : 0, process->own_pid, false };
		if (!stall_call_in_thread(STALL_KEY, run_sweep, discard_sweep, sweep))
			continue;
		process->is_runtime |= sweep->found;
		discard_sweep(sweep);
	}
}

static void end_process(struct runtime_files *files, struct process *process)
{
	if (process->may_log)
		remove_logs(process);
	if (process->is_runtime && !process->wants_map && process->own_pid == process->pid)
		*vec_push(&files->maps) = process->pid;
	interner_deinit(&process->folders);
	free(process);
}

static void forget(struct runtime_files *files, u32 pid)
{
	struct process *process = map_get_pointer(&files->processes, pid);

	if (process)
		end_process(files, process);
	map_set(&files->processes, pid, 0);
}

static void take_exec(struct process *process, const struct wplat_record_exec *record)
{
	const char *args = (const char *)(record + 1) + record->path_bytes;
	auto_free char *folder = xstrndup_text(args + record->args_bytes, record->cwd_bytes);

	add_folder(process, folder);
	process->wants_map = memmem(args, record->args_bytes, "--perf", strlen("--perf")) ||
			     memmem(args, record->args_bytes, "PerfMap", strlen("PerfMap"));
	process->may_want_log = memmem(args, record->args_bytes, "--prof", strlen("--prof")) ||
				memmem(args, record->args_bytes, "--log", strlen("--log"));
}

static void take_mapping(struct runtime_files *files, struct process *process,
			 const struct mapped_file *file)
{
	/* With --jitless, this is the only sign of Node. */
	bool is_node =
		!fnmatch("@(node|nodejs|libnode.so*)", path_basename(file->path), FNM_EXTMATCH);

	process->is_runtime |= is_node || jvm_is_library(file->path);
	process->may_log |= is_node;
	if (file->kind != FILE_ANONYMOUS)
		return;
	process->may_log = true;
	/* What a log is for may not show until its end. */
	if (process->may_want_log)
		return;
	if (!process->sweeps_due)
		*vec_push(&files->due) = process->pid;
	process->sweeps_due = 2;
}

static void take_record(struct runtime_files *files, const struct wplat_record *record)
{
	const struct wplat_record_fork *fork = (const void *)record;
	const struct wplat_record_exec *exec = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;
	const struct record_map *map = (const void *)record;
	const struct map *all = &files->processes;

	if (record->type == WPLAT_RECORD_FORK && fork->pid == fork->tid) {
		forget(files, fork->pid);
		if (map_get(all, fork->parent_pid))
			add_process(files, fork->pid);
	} else if (record->type == WPLAT_RECORD_EXEC && map_get(all, exec->pid)) {
		take_exec(map_get_pointer(all, exec->pid), exec);
	} else if (record->type == RECORD_MAP && map_get(all, map->pid)) {
		take_mapping(files, map_get_pointer(all, map->pid), map->mapping.file);
	} else if (record->type == WPLAT_RECORD_EXIT && record->flags & WPLAT_EXIT_PROCESS) {
		forget(files, exit->pid);
	}
}

void runtime_files_take(struct runtime_files *files, const byte_vec *batch)
{
	u64 now = clock_now();
	size_t kept = 0;

	batch_for_each(record, batch)
		take_record(files, record);
	vec_for_each(pid, &files->due) {
		struct process *process = map_get_pointer(&files->processes, *pid);

		if (process && process->sweeps_due && now >= process->next_sweep) {
			remove_logs(process);
			process->sweeps_due--;
			process->next_sweep = now + SWEEP_INTERVAL;
		}
		if (process && process->sweeps_due)
			files->due.at[kept++] = *pid;
	}
	files->due.count = kept;
}

/* A daemon goes on writing to its map, which a later recording can use. */
static void remove_map(const struct runtime_files *files, u32 pid)
{
	auto_free char *path = xformat("/tmp/perf-%u.map", pid);
	struct stat status;

	if (!proc_is_alive(pid) && !lstat(path, &status) && status.st_mtime >= files->began)
		unlink(path);
}

void runtime_files_destroy(struct runtime_files *files)
{
	if (!files)
		return;
	map_for_each(slot, &files->processes)
		end_process(files, map_slot_pointer(slot));
	for (size_t i = 0; !runtime_options_were_users() && i < files->maps.count; i++)
		remove_map(files, files->maps.at[i]);
	map_deinit(&files->processes);
	vec_deinit(&files->due);
	vec_deinit(&files->maps);
	free(files);
}
