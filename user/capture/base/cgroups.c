// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "capture/base/cgroups.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_SUGGESTIONS 6

static bool is_on(const char *path, long magic)
{
	struct statfs status;

	return !statfs(path, &status) && status.f_type == magic;
}

static char *find_mount_of(const char *type, long magic, const char *option)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	char *mount = NULL;

	/* An entry may be hidden under a later mount. */
	for (struct mntent *entry; table && !mount && (entry = getmntent(table));)
		if (!strcmp(entry->mnt_type, type) && (!option || hasmntopt(entry, option)) &&
		    is_on(entry->mnt_dir, magic))
			mount = xformat("%s", entry->mnt_dir);
	if (table)
		endmntent(table);
	return mount;
}

char *cgroup_find_mount(void)
{
	return find_mount_of("cgroup2", CGROUP2_SUPER_MAGIC, NULL);
}

char *cgroup_find_v1_mount(const char *controller)
{
	return find_mount_of("cgroup", CGROUP_SUPER_MAGIC, controller);
}

char *cgroup_child_name(const char *parent, const char *child)
{
	return strcmp(parent, "/") != 0 ? xformat("%s/%s", parent, child) : xformat("%s", child);
}

void cgroup_walk(const char *mount, const char *root, cgroup_visitor *visit, void *context)
{
	VEC(char *) names = {};

	*vec_push(&names) = xformat("%s", root);
	for (size_t i = 0; i < names.count; i++) {
		auto_free char *name = names.at[i], *path = xformat("%s/%s", mount, name);
		DIR *dir = opendir(path);
		struct stat status;

		if (!dir)
			continue;
		if (!fstat(dirfd(dir), &status))
			visit(name, status.st_ino, context);
		for (struct dirent *entry; (entry = readdir(dir));)
			if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
			    strcmp(entry->d_name, "..") != 0)
				*vec_push(&names) = cgroup_child_name(name, entry->d_name);
		closedir(dir);
	}
	vec_deinit(&names);
}

struct suggestions {
	const char *wanted;
	bool any; /* nothing is near, so take the first there are */
	size_t count;
	char *list;
};

static void suggest(const char *name, u64 id, void *context)
{
	struct suggestions *found = context;
	const char *wanted = path_basename(found->wanted), *leaf = path_basename(name);
	char *before = found->list;

	if (found->count == MAX_SUGGESTIONS || !strcmp(name, "/") ||
	    !(found->any || strcasestr(leaf, wanted) || text_distance(leaf, wanted) <= 2))
		return;
	found->list = found->count++ ? xformat("%s, %s", before, name) : xformat("%s", name);
	free(before);
}

static struct error *no_such_cgroup(const char *mount, const char *name)
{
	struct error *error = error_create("there is no cgroup '%s' under %s", name, mount);
	struct suggestions found = { .wanted = name };

	cgroup_walk(mount, "/", suggest, &found);
	if (!found.count) {
		found.any = true;
		cgroup_walk(mount, "/", suggest, &found);
	}
	error = error_remedy(
		error,
		"%s%s%sto make it and run a command in it: wplat record --cgroup %s -- COMMAND",
		!found.count ? "" :
		found.any    ? "there are: " :
			       "near names: ",
		found.list ?: "", found.count ? "\n" : "", name);
	free(found.list);
	return error;
}

static struct error *only_v1(const char *subject, const char *instead)
{
	return error_remedy(
		error_create("%s needs cgroup v2, and only cgroup v1 is mounted", subject),
		"boot with systemd.unified_cgroup_hierarchy=1, or %s", instead);
}

struct error *cgroup_check_split(void)
{
	auto_free char *mount = cgroup_find_mount();
	auto_free char *v1 = mount ? NULL : cgroup_find_v1_mount(NULL);

	return v1 ? only_v1("--per cgroup gives only one scope, since it", "use --per process") :
		    NULL;
}

static struct error *belongs_to_v1(const char *path, const char *mount)
{
	return error_remedy(
		error_create("%s belongs to cgroup v1", path),
		"name a cgroup under %s, or its processes: -p $(paste -sd, %s/cgroup.procs)", mount,
		path);
}

/* On a hybrid machine, a container's cgroups may be made only in the hierarchies of v1. */
static struct error *only_in_v1(const char *mount, const char *name)
{
	static const char *const controllers[] = { "cpu", "memory", "pids" };

	for (size_t i = 0; i < ARRAY_SIZE(controllers); i++) {
		auto_free char *v1 = cgroup_find_v1_mount(controllers[i]);
		auto_free char *path = v1 ? xformat("%s/%s", v1, name) : NULL;

		if (path && !access(path, F_OK))
			return belongs_to_v1(path, mount);
	}
	return NULL;
}

static struct error *no_mount(void)
{
	auto_free char *v1 = cgroup_find_v1_mount(NULL);

	if (v1)
		return only_v1(
			"--cgroup",
			"name the processes with -p, or record the command itself: wplat record -- COMMAND");
	return error_remedy(
		error_create("--cgroup needs the cgroup2 file system, and it is not mounted"),
		"mount it: sudo mount -t cgroup2 none /sys/fs/cgroup");
}

static bool is_under(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

/* Takes a name, a full path, or a line of /proc/PID/cgroup. NULL if it climbs out with "..". */
static char *normal_name(const char *mount, const char *typed)
{
	auto_free char *copy = NULL;
	char *name = xformat("/"), *rest;

	if (!strncmp(typed, "0::", 3))
		typed += 3;
	else if (is_under(typed, mount))
		typed += strlen(mount);
	copy = xformat("%s", typed);
	rest = copy;
	for (char *part; name && (part = strsep(&rest, "/"));) {
		auto_free char *parent = NULL;

		if (!*part || !strcmp(part, "."))
			continue;
		parent = name;
		name = strcmp(part, "..") != 0 ? cgroup_child_name(parent, part) : NULL;
	}
	return name;
}

static struct error *make_folders(struct cgroup *cgroup, size_t mount_length)
{
	for (char *end = cgroup->path + mount_length; *end;) {
		auto_free char *folder = NULL;

		end = strchrnul(end + 1, '/');
		folder = xstrndup_text(cgroup->path, end - cgroup->path);
		if (!mkdir(folder, 0755))
			cgroup->created = cgroup->created ?: xformat("%s", folder);
		else if (errno != EEXIST)
			return error_remedy(error_from_errno("cannot make the cgroup %s", folder),
					    "run wplat with sudo, or name a cgroup that exists");
	}
	return NULL;
}

bool cgroup_exists(const char *typed)
{
	auto_free char *mount = cgroup_find_mount();
	auto_free char *name = mount ? normal_name(mount, typed) : NULL;
	auto_free char *path = name ? xformat("%s/%s", mount, name) : NULL;

	return path && !access(path, F_OK);
}

struct error *cgroup_init(struct cgroup *cgroup, const char *typed, bool create)
{
	auto_free char *mount = cgroup_find_mount();
	struct error *error;
	struct stat status;

	*cgroup = (struct cgroup){ .fd = -1 };
	if (!mount)
		return no_mount();
	if (*typed == '/' && is_on(typed, CGROUP_SUPER_MAGIC))
		return belongs_to_v1(typed, mount);
	cgroup->name = *typed ? normal_name(mount, typed) : NULL;
	if (!cgroup->name)
		return error_remedy(error_create("'%s' is not the name of a cgroup", typed),
				    "give its path under %s, without '..'", mount);
	cgroup->path = xformat("%s/%s", mount, strcmp(cgroup->name, "/") != 0 ? cgroup->name : "");
	if (access(cgroup->path, F_OK) && errno == ENOENT) {
		error = create				? make_folders(cgroup, strlen(mount)) :
			only_in_v1(mount, cgroup->name) ?:
							  no_such_cgroup(mount, cgroup->name);
		if (error)
			return error;
	}
	cgroup->fd = open(cgroup->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (cgroup->fd < 0 || fstat(cgroup->fd, &status))
		return error_remedy(error_from_errno("cannot open the cgroup %s", cgroup->path),
				    "name a folder under %s that you can read", mount);
	cgroup->id = status.st_ino;
	return NULL;
}

struct error *cgroup_add_process(const struct cgroup *cgroup, pid_t pid)
{
	auto_close int fd = openat(cgroup->fd, "cgroup.procs", O_WRONLY | O_CLOEXEC);

	if (fd >= 0 && dprintf(fd, "%d", pid) > 0)
		return NULL;
	return error_remedy(
		error_from_errno("cannot move the command into the cgroup '%s'", cgroup->name),
		"run wplat with sudo, or leave out --cgroup");
}

bool cgroup_contains(const struct cgroup *outer, const char *name)
{
	return !strcmp(outer->name, "/") || is_under(name, outer->name);
}

bool cgroup_was_removed(const struct cgroup *cgroup)
{
	struct stat status;

	return stat(cgroup->path, &status) || status.st_ino != cgroup->id;
}

static int remove_folder(const char *path, const struct stat *status, int type, struct FTW *where)
{
	return type == FTW_DP ? rmdir(path) : 0;
}

struct error *cgroup_deinit(struct cgroup *cgroup)
{
	struct error *error = NULL;

	close_indirect(&cgroup->fd);
	if (cgroup->created && nftw(cgroup->created, remove_folder, 16, FTW_DEPTH | FTW_PHYS) &&
	    errno != ENOENT)
		error = error_remedy(error_from_errno("the cgroup '%s' stays", cgroup->name),
				     "once its processes have ended: rmdir %s", cgroup->path);
	free(cgroup->name);
	free(cgroup->path);
	free(cgroup->created);
	return error;
}
