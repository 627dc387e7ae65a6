// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "capture/module/mount_table.h"

/* Nothing reports an unmount in another namespace, so those mounts pile up. */
#define MAX_FOREIGN_MOUNTS 256 /* of one device */

/* The folder @root of a file system appears at @point. For "/", each is empty. */
struct mount {
	char *root;
	char *point;
	u64 own_scan; /* the latest that listed it, or 0 if it is of another namespace */
};

typedef VEC(struct mount) mount_vec;

struct mount_line {
	u32 device;
	const char *root;
	const char *point;
	const char *type;
};

/* Undoes the octal escapes in place. */
static const char *take_path(char **line)
{
	char *path = strsep(line, " "), *to = path;

	if (!path || *path != '/')
		return NULL;
	for (const char *from = path; *from; from++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 |
				       (from[3] - '0'));
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = 0;
	return path[1] ? path : "";
}

/* "ID PARENT MAJOR:MINOR ROOT POINT ... - TYPE ..." */
static bool parse_line(char *line, struct mount_line *parsed)
{
	char *tail = strstr(line, " - "), *colon = strchr(line, ':');
	u32 major;

	if (!tail || !colon)
		return false;
	major = strtoul((char *)memrchr(line, ' ', colon - line) ?: line, NULL, 10);
	parsed->device = makedev(major, strtoul(colon + 1, &line, 10));
	line += *line == ' ';
	tail += strlen(" - ");
	parsed->type = strsep(&tail, " ");
	parsed->root = take_path(&line);
	parsed->point = take_path(&line);
	return parsed->root && parsed->point;
}

static bool is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

static const struct mount *mount_reaching(const mount_vec *mounts, const char *path)
{
	vec_for_each(mount, mounts)
		if (is_within(path, mount->root))
			return mount;
	return NULL;
}

/* Keeps the order of the rest. */
static void drop_scanned_between(mount_vec *mounts, u64 first, u64 last)
{
	size_t kept = 0;

	vec_for_each(mount, mounts) {
		if (mount->own_scan < first || mount->own_scan > last) {
			mounts->at[kept++] = *mount;
			continue;
		}
		free(mount->root);
		free(mount->point);
	}
	mounts->count = kept;
}

static void add_mount(struct mount_table *table, const struct mount_line *line, u64 own_scan)
{
	mount_vec *mounts = map_get_pointer(&table->by_device, line->device);

	if (!mounts) {
		mounts = xnew(mount_vec);
		map_set_pointer(&table->by_device, line->device, mounts);
	}
	if (own_scan) {
		vec_for_each(mount, mounts) {
			if (mount->own_scan && !strcmp(mount->point, line->point) &&
			    !strcmp(mount->root, line->root)) {
				mount->own_scan = own_scan;
				return;
			}
		}
		/* The number may have been that of a file system in a container that has gone. */
		drop_scanned_between(mounts, 0, 0);
	} else if (mounts->count >= MAX_FOREIGN_MOUNTS || mount_reaching(mounts, line->root)) {
		return;
	}
	*vec_push(mounts) =
		(struct mount){ xformat("%s", line->root), xformat("%s", line->point), own_scan };
}

void mount_table_scan(struct mount_table *table, char *text, bool own, struct interner *types)
{
	auto_free char *cwd = own && !table->nr_own_scans ? getcwd(NULL, 0) : NULL;
	u64 own_scan = own ? ++table->nr_own_scans : 0;
	const struct mount_line *home = NULL;
	VEC(struct mount_line) lines = {};
	struct mount_line parsed;

	for (char *line; (line = strsep(&text, "\n"));)
		if (parse_line(line, &parsed))
			*vec_push(&lines) = parsed;
	/* The working directory's mount goes first, so a build's files have the names it knows. */
	vec_for_each(line, &lines)
		if (cwd && is_within(cwd, line->point) &&
		    (!home || is_within(line->point, home->point)))
			home = line;
	if (home)
		add_mount(table, home, own_scan);
	vec_for_each(line, &lines) {
		add_mount(table, line, own_scan);
		interner_add_text(types, line->type);
	}
	vec_deinit(&lines);
	if (own)
		map_for_each(slot, &table->by_device)
			drop_scanned_between(map_slot_pointer(slot), 1, own_scan - 1);
}

bool mount_table_has_root(const struct mount_table *table)
{
	map_for_each(slot, &table->by_device)
		vec_for_each(mount, (const mount_vec *)map_slot_pointer(slot))
			if (mount->own_scan && !*mount->point)
				return true;
	return false;
}

char *mount_table_resolve(const struct mount_table *table, u32 device, const char *path)
{
	const mount_vec *mounts = map_get_pointer(&table->by_device, device);
	const struct mount *mount = mounts ? mount_reaching(mounts, path) : NULL;
	char *whole;

	if (!mount)
		return NULL;
	path += strlen(mount->root);
	whole = xcalloc_array(strlen(mount->point) + strlen(path) + 1, 1);
	stpcpy(stpcpy(whole, mount->point), path);
	return whole;
}

void mount_table_deinit(struct mount_table *table)
{
	map_for_each(slot, &table->by_device) {
		mount_vec *mounts = map_slot_pointer(slot);

		drop_scanned_between(mounts, 0, ~0ULL);
		vec_deinit(mounts);
		free(mounts);
	}
	map_deinit(&table->by_device);
}
