// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "capture/module/file_watch.h"
#include "util/file.h"

#define OWN_MOUNTS "/proc/self/mountinfo"
/* Polling another namespace's mounts would keep them alive, so an exec there prompts a scan. */
#define NAMESPACE_SCAN_INTERVAL (50 * NS_PER_MS)
#define MAX_PENDING_RUNS 4096

/* Their files are the kernel's controls, and pass nothing from one step to another. */
static bool is_kernel_interface(const char *type)
{
	static const char *const types[] = {
		"autofs",     "binfmt_misc", "bpf",	 "cgroup",   "cgroup2", "configfs",
		"debugfs",    "devpts",	     "devtmpfs", "efivarfs", "fusectl", "mqueue",
		"nfsd",	      "nsfs",	     "proc",	 "pstore",   "resctrl", "rpc_pipefs",
		"securityfs", "selinuxfs",   "sysfs",	 "tracefs",
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(type, types[i]))
			return true;
	return false;
}

/* Ids and device numbers are reused, so a line that looks the same may be a new file system. */
static void scan(struct file_watch *watch, char *text, bool own)
{
	struct interner types = {};

	if (!text)
		return;
	mount_table_scan(&watch->mounts, text, own, &types);
	for (u32 id = 0; id < interner_count(&types); id++) {
		const char *type = interner_get(&types, id);
		struct error *error;

		if (is_kernel_interface(type))
			continue;
		error = module_watch(watch->link, watch->recording_fd, type);
		watch->nr_lost += error != NULL;
		error_destroy(error);
	}
	interner_deinit(&types);
}

void file_watch_scan_own_mounts(struct file_watch *watch)
{
	auto_free char *text = file_read(NULL, OWN_MOUNTS);

	scan(watch, text, true);
}

static void scan_mounts_of(struct file_watch *watch, u32 pid)
{
	auto_free char *name = xformat("/proc/%u/ns/mnt", pid), *text = NULL;
	u64 now = clock_now(), key;
	struct stat namespace;

	if (now - watch->namespaces_since >= NAMESPACE_SCAN_INTERVAL) {
		map_clear(&watch->namespaces);
		watch->namespaces_since = now;
	}
	/* Anyone may read a process's mounts, but not see which namespace it is in. */
	key = stat(name, &namespace) ? pid : namespace.st_ino;
	if (map_get(&watch->namespaces, key))
		return;
	map_set(&watch->namespaces, key, 1);
	text = file_read(NULL, "/proc/%u/mountinfo", pid);
	scan(watch, text, false);
}

static void take_file(struct file_watch *watch, const struct wplat_record_file *record,
		      byte_vec *batch)
{
	const char *inner = (const char *)(record + 1);
	char *path = mount_table_resolve(&watch->mounts, record->device, inner);

	if (!path) {
		scan_mounts_of(watch, record->pid);
		path = mount_table_resolve(&watch->mounts, record->device, inner);
	}
	if (!path) {
		watch->nr_lost++;
	} else if (record->header.flags & WPLAT_FILE_RUN && watch->runs.count < MAX_PENDING_RUNS) {
		*vec_push(&watch->runs) = (struct pending_run){ record->pid, path };
	} else {
		batch_add_file(batch, record->header.time, record->pid, path,
			       record->header.flags & WPLAT_FILE_WRITTEN);
		free(path);
	}
}

/* exec opens a program while the old one still runs, but it is the new one that needs the file. */
static void end_runs(struct file_watch *watch, u32 pid, u64 time, byte_vec *batch)
{
	size_t kept = 0;

	vec_for_each(run, &watch->runs) {
		if (run->pid != pid) {
			watch->runs.at[kept++] = *run;
			continue;
		}
		batch_add_file(batch, time, pid, run->path, 0);
		free(run->path);
	}
	watch->runs.count = kept;
}

void file_watch_take(struct file_watch *watch, const struct wplat_record *record, byte_vec *batch)
{
	const struct wplat_record_exec *exec = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;

	if (record->type == WPLAT_RECORD_FILE) {
		take_file(watch, (const void *)record, batch);
	} else if (record->type == WPLAT_RECORD_EXEC) {
		end_runs(watch, exec->pid, record->time, batch);
		if (record->flags & WPLAT_EXEC_OTHER_MOUNTS)
			scan_mounts_of(watch, exec->pid);
	} else if (record->type == WPLAT_RECORD_EXIT && record->flags & WPLAT_EXIT_PROCESS) {
		end_runs(watch, exit->pid, record->time, batch);
	}
}

struct error *file_watch_create(struct module_link *link, int recording_fd,
				struct file_watch **created)
{
	int fd = open(OWN_MOUNTS, O_RDONLY | O_CLOEXEC);
	struct file_watch *watch;

	if (fd < 0)
		return error_remedy(error_from_errno("cannot open " OWN_MOUNTS), "mount /proc");
	watch = xnew(struct file_watch);
	*watch = (struct file_watch){ link, recording_fd, .mounts_fd = fd };
	file_watch_scan_own_mounts(watch);
	if (!mount_table_has_root(&watch->mounts)) {
		file_watch_destroy(watch);
		return error_remedy(error_create("the root directory is not a mount point"),
				    "record from outside the chroot, or bind-mount it on itself");
	}
	*created = watch;
	return NULL;
}

void file_watch_destroy(struct file_watch *watch)
{
	if (!watch)
		return;
	vec_for_each(run, &watch->runs)
		free(run->path);
	vec_deinit(&watch->runs);
	map_deinit(&watch->namespaces);
	mount_table_deinit(&watch->mounts);
	close_indirect(&watch->mounts_fd);
	free(watch);
}
