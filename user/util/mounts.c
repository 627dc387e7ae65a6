// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "util/file.h"
#include "util/map.h"
#include "util/mounts.h"

/* Mount ids and device numbers are reused, so answers are not kept for long. */
#define CACHE_LIFETIME NS_PER_S
#define MAX_OVERLAY_DEPTH 2

enum locality {
	UNKNOWN,
	LOCAL,
	REMOTE
};

/* A line of mountinfo: "ID PARENT MAJOR:MINOR ROOT POINT ... - TYPE SOURCE OPTIONS". */
struct mount {
	u64 id;
	bool on_block_device;
	const char *point;
	const char *type;
	const char *options;
};

typedef VEC(struct mount) mount_vec;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* covers the next two */
static struct map cache;
static u64 cache_began;

static void parse_mounts(char *text, mount_vec *mounts)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		char *tail = strstr(line, " - "), *fields[5];

		if (!tail)
			continue;
		*tail = 0;
		tail += 3;
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strsep(&line, " ") ?: "";
		*vec_push(mounts) = (struct mount){
			.id = strtoull(fields[0], NULL, 10),
			.on_block_device = strtoul(fields[2], NULL, 10),
			.point = fields[4],
			.type = strsep(&tail, " "),
		};
		mounts->at[mounts->count - 1].options = tail ? strchrnul(tail, ' ') : "";
	}
}

static const struct mount *mount_holding(const mount_vec *mounts, const char *path)
{
	const struct mount *best = NULL;

	vec_for_each(mount, mounts) {
		size_t length = strlen(mount->point);

		if (!strncmp(path, mount->point, length) &&
		    (length == 1 || !path[length] || path[length] == '/') &&
		    (!best || length >= strlen(best->point)))
			best = mount;
	}
	return best;
}

static bool is_local(const struct mount *mount, const mount_vec *own, int depth);

/* An image that is pulled on demand has FUSE below it. Layers are looked for among our mounts. */
static bool has_local_layers(const struct mount *overlay, const mount_vec *own, int depth)
{
	auto_free char *options = xformat("%s", overlay->options);

	for (char *rest = options, *word; (word = strsep(&rest, ",:="));) {
		const struct mount *layer = *word == '/' ? mount_holding(own, word) : NULL;

		if (layer && depth < MAX_OVERLAY_DEPTH && !is_local(layer, own, depth + 1))
			return false;
	}
	return true;
}

static bool is_local(const struct mount *mount, const mount_vec *own, int depth)
{
	/* These have no device number. A guest's hypervisor answers for virtio as for its disks. */
	static const char *const types[] = { "bcachefs",  "btrfs",    "devtmpfs", "erofs",
					     "hugetlbfs", "ramfs",    "rootfs",	  "tmpfs",
					     "ubifs",	  "virtiofs", "zfs" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(mount->type, types[i]))
			return true;
	if (!strcmp(mount->type, "9p"))
		return strstr(mount->options, ",trans=virtio");
	if (!strcmp(mount->type, "overlay"))
		return has_local_layers(mount, own, depth);
	return mount->on_block_device && strncmp(mount->type, "fuse", 4) != 0;
}

static enum locality find_among(const mount_vec *mounts, const mount_vec *own, u64 id)
{
	vec_for_each(mount, mounts)
		if (mount->id == id)
			return is_local(mount, own, 0) ? LOCAL : REMOTE;
	return UNKNOWN;
}

/* No list has the mount that memfd_create() uses, nor the one that a chroot is inside. */
static enum locality guess(const struct statx *status)
{
	auto_close int memory = memfd_create("wplat", MFD_CLOEXEC);
	struct stat known;

	if (status->stx_dev_major)
		return LOCAL;
	return !fstat(memory, &known) && known.st_dev == makedev(0, status->stx_dev_minor) ? LOCAL :
											     REMOTE;
}

static enum locality look_up(const struct statx *status, u32 pid)
{
	auto_free char *own_text = file_read(NULL, "/proc/self/mountinfo"), *text = NULL;
	mount_vec own = {}, theirs = {};
	enum locality found;

	parse_mounts(own_text, &own);
	found = find_among(&own, &own, status->stx_mnt_id);
	if (!found && pid) {
		text = file_read(NULL, "/proc/%u/mountinfo", pid);
		parse_mounts(text, &theirs);
		found = find_among(&theirs, &own, status->stx_mnt_id);
	}
	vec_deinit(&own);
	vec_deinit(&theirs);
	return found ?: guess(status);
}

u64 mount_server_of(int handle, u32 pid)
{
	u64 now = clock_now(), device, key;
	enum locality found;
	struct statx status;

	if (statx(handle, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MNT_ID, &status))
		return ~0ULL;
	device = status.stx_dev_major << 20 | status.stx_dev_minor;
	key = status.stx_mnt_id << 32 | device;
	pthread_mutex_lock(&lock);
	if (now > cache_began + CACHE_LIFETIME) {
		map_clear(&cache);
		cache_began = now;
	}
	found = map_get(&cache, key) ?: look_up(&status, pid);
	map_set(&cache, key, found);
	pthread_mutex_unlock(&lock);
	return found == LOCAL ? 0 : 1 + device;
}
