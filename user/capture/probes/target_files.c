// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/base/sideband.h"
#include "capture/probes/command_files.h"
#include "capture/probes/target_files.h"
#include "capture/sleepers/members.h"
#include "util/proc_memory.h"
#include "util/stall.h"

static bool is_new(struct target_files *files, int fd)
{
	struct stat status;
	bool added = false;

	if (!fstat(fd, &status))
		interner_add(&files->seen,
			     (u64[]){ status.st_dev, status.st_ino, status.st_mtim.tv_sec,
				      status.st_mtim.tv_nsec },
			     4 * sizeof(u64), &added);
	return added;
}

/* Takes over @file, which may be NULL. */
static void add_file(struct target_files *files, struct code_file *file)
{
	if (file && is_new(files, file->fd))
		*vec_push(&files->fresh) = file;
	else
		code_file_destroy(file);
}

static void try_mapping(void *notice)
{
	auto_close int fd = mapping_open(notice, NULL);

	elf_end(elf_open(fd));
}

/* A probe needs the file itself. One on a server is opened only once that server has answered. */
static int open_remote(struct target_files *files, const struct mapping_notice *notice, u64 server)
{
	auto_free char *key =
		xformat("%llu %llu %s %s", server, notice->inode, notice->build_id, notice->path);
	struct mapping_notice copy = *notice;
	bool added;

	interner_add(&files->remote, key, strlen(key), &added);
	return added && stall_call_in_process(server, try_mapping, &copy, sizeof(copy), -1) ?
		       mapping_open(notice, NULL) :
		       -1;
}

/* Until it runs, the command is a copy of wplat. */
static bool is_wplat(const struct target_files *files, const struct mapping_notice *notice)
{
	return notice->pid == (u32)getpid() || (notice->pid == files->held && !notice->time);
}

void target_files_add_mapped(struct target_files *files, const struct mapping_notice *notice)
{
	struct code_file *file;
	u64 server = 0;
	int fd;

	if (notice->outsider || *notice->path != '/' || notice->path[1] == '/' ||
	    is_wplat(files, notice))
		return;
	fd = mapping_open(notice, &server);
	if (server)
		fd = open_remote(files, notice, server);
	if (fd < 0 || !is_new(files, fd)) {
		close_indirect(&fd);
		return;
	}
	file = code_file_create(fd, notice->path, notice->pid);
	if (file)
		*vec_push(&files->fresh) = file;
}

static void list_processes(struct target_files *files, u32_vec *pids)
{
	member_vec members = {};
	struct map followed = {};
	u32_vec roots = {};

	members_follow(&followed, &files->options->target);
	members_prune(&followed, &roots);
	members_list(&members, &files->options->target, &roots);
	vec_for_each(member, &members)
		if (member == members.at || member[-1].pid != member->pid)
			*vec_push(pids) = member->pid;
	vec_deinit(&members);
	vec_deinit(&roots);
	map_deinit(&followed);
}

void target_files_scan(struct target_files *files)
{
	struct map before = files->scanned;
	u32_vec pids = {};

	files->scanned = (struct map){};
	list_processes(files, &pids);
	vec_for_each(pid, &pids) {
		auto_free char *maps = map_get(&before, *pid) ? NULL : proc_read_maps(*pid);

		map_set(&files->scanned, *pid, 1);
		for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
			struct mapping_notice notice = { .pid = *pid };

			if (sideband_parse_line(line, &notice))
				target_files_add_mapped(files, &notice);
		}
	}
	map_deinit(&before);
	vec_deinit(&pids);
}

static void add_all(struct target_files *files, code_file_vec *found)
{
	vec_for_each(file, found)
		add_file(files, *file);
	vec_deinit(found);
}

void target_files_init(struct target_files *files, const struct capture_options *options, u32 held)
{
	const struct target *target = &options->target;
	code_file_vec found = {};

	*files = (struct target_files){ .options = options,
					.held = held,
					.open_ended = target->machine || target->cgroups.count };
	if (options->command && (target->command || target->machine)) {
		files->open_ended |= !command_files_add_programs(&found, options->command);
		command_files_add_libraries(&found);
		add_all(files, &found);
	}
	target_files_scan(files);
	vec_for_each(file, &files->fresh)
		files->open_ended = files->open_ended || code_file_may_load_code(*file);
}

void target_files_add_named(struct target_files *files, const char *name, struct stat *status)
{
	struct code_file *file;

	if (strchr(name, '/')) {
		size_t before = files->fresh.count;

		map_for_each(slot, &files->scanned)
			if (*name == '/')
				add_file(files, code_file_open(name, slot->key));
		if (files->fresh.count == before)
			add_file(files, code_file_open(name, 0));
		return;
	}
	file = command_files_find(files->fresh.count ? *files->fresh.at : NULL, name);
	if (file)
		*status = file->status;
	add_file(files, file);
}

code_file_vec target_files_take(struct target_files *files)
{
	code_file_vec ordered = {};

	for (int libraries = 0; libraries < 2; libraries++)
		vec_for_each(file, &files->fresh)
			if ((*file)->program != libraries)
				*vec_push(&ordered) = *file;
	files->fresh.count = 0;
	return ordered;
}

void target_files_deinit(struct target_files *files)
{
	vec_for_each(file, &files->fresh)
		code_file_destroy(*file);
	vec_deinit(&files->fresh);
	interner_deinit(&files->seen);
	interner_deinit(&files->remote);
	map_deinit(&files->scanned);
}
