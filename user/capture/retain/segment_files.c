// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "capture/retain/segment_files.h"
#include "store/recording.h"
#include "store/segment_name.h"
#include "util/file.h"
#include "util/output_wait.h"
#include "util/path_walk.h"

#define BLOCK_BYTES 4096ULL
/* Another's file can have the name that a segment would get. */
#define MAX_NAME_TRIES 64

static u64 in_blocks(u64 size)
{
	return roundup(size, BLOCK_BYTES);
}

static struct segment_file *newest(struct segment_files *segments)
{
	return &segments->list.at[segments->list.count - 1];
}

static void remove_segment(struct segment_files *segments, struct segment_file *segment)
{
	own_segment_remove(segments->fd, segment->name);
	segments->bytes -= in_blocks(segment->size);
	free(segment->name);
	memmove(segment, segment + 1, (newest(segments) - segment) * sizeof(*segment));
	segments->list.count--;
}

static bool has_closed(const struct segment_files *segments)
{
	return segments->list.count > (segments->open_fd >= 0);
}

/* Returns whether @more bytes then fit. */
static bool keep_within_bounds(struct segment_files *segments, u64 more)
{
	u64 most_bytes = segments->retention->bytes ?: ~0ULL;
	u64 most_ns = segments->retention->time_ns ?: ~0ULL;

	while (has_closed(segments) &&
	       (segments->bytes + more > most_bytes ||
		segments->recorded_ns - segments->list.at->start_ms * NS_PER_MS > most_ns))
		remove_segment(segments, segments->list.at);
	return segments->bytes + more <= most_bytes;
}

/* Whatever fills the disk may take each block that we free, and half must stay to tell of it. */
static bool make_room(struct segment_files *segments)
{
	if ((errno != ENOSPC && errno != EDQUOT) || !has_closed(segments) ||
	    segments->bytes - in_blocks(segments->list.at->size) < segments->peak_bytes / 2)
		return false;
	remove_segment(segments, segments->list.at);
	segments->made_room = true;
	return true;
}

static void set_size(struct segment_files *segments, struct segment_file *segment, u64 size)
{
	segments->bytes += in_blocks(size) - in_blocks(segment->size);
	segments->peak_bytes = MAX(segments->peak_bytes, segments->bytes);
	segment->size = size;
}

static int append(struct writer_sink *sink, const void *data, size_t size)
{
	struct segment_files *segments = container_of(sink, struct segment_files, sink);
	u64 start = segments->open_fd < 0 ? 0 : newest(segments)->size;
	u64 most = segments->retention->bytes;
	int result;

	if (segments->open_fd < 0 || (most && in_blocks(start + size) > most)) {
		errno = segments->open_fd < 0 ? segments->open_failure : EMSGSIZE;
		return -1;
	}
	keep_within_bounds(segments, in_blocks(start + size) - in_blocks(start));
	do {
		u64 done = newest(segments)->size - start;
		off_t end;

		result = output_write_all(segments->open_fd, (const u8 *)data + done, size - done);
		end = result ? lseek(segments->open_fd, 0, SEEK_CUR) : (off_t)(start + size);
		set_size(segments, newest(segments), MAX(end, (off_t)start));
	} while (result && make_room(segments));
	return result;
}

static struct error *cannot_use(const char *path)
{
	if (errno == ELOOP)
		return error_remedy(error_create("%s leads through another user's link", path),
				    "give -o the folder's own path");
	return error_remedy(error_from_errno("cannot keep a recording in %s", path),
			    "with --retain, give -o a folder that you can write to or make");
}

static int open_folder(const char *path, const struct invoker *owner)
{
	auto_free char *parent = xformat("%s", path);
	auto_close int handle = *path ? path_walk(0, path, NULL) : -1;
	size_t length = strlen(parent);
	const char *leaf;

	if (handle >= 0)
		return own_folder_open(handle, ".");
	if (!*path)
		errno = ENOENT;
	if (errno != ENOENT)
		return -1;
	while (length && parent[length - 1] == '/')
		parent[--length] = 0;
	leaf = path_basename(parent);
	if (leaf != parent)
		parent[leaf - parent - 1] = 0;
	handle = path_walk(0, leaf == parent ? "." : *parent ? parent : "/", NULL);
	return handle < 0 ? -1 : own_folder_make(handle, leaf, owner);
}

/* No later segment's name gives the length of the newest. Returns false if it has no time. */
static bool measure(struct segment_files *segments, const struct segment_file *segment)
{
	auto_close int fd = own_segment_open(segments->fd, segment->name);
	void *bytes = mmap(NULL, segment->size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct recording rec;
	struct error *error;

	segments->recorded_ns = segment->start_ms * NS_PER_MS;
	if (bytes == MAP_FAILED)
		return segment->size;
	error = recording_init(&rec, bytes, segment->size, segment->name, READ_NO_CODE);
	if (!error) {
		segments->recorded_ns += MIN(rec.ended - rec.began, 3600 * NS_PER_S);
		recording_deinit(&rec);
	}
	munmap(bytes, segment->size);
	error_destroy(error);
	/* A larger one may be a later release's. */
	return !error || segment->size > BLOCK_BYTES;
}

static void adopt_earlier_runs(struct segment_files *segments)
{
	name_vec names = {};

	own_names_list(segments->fd, &names);
	vec_for_each(name, &names) {
		auto_close int fd = own_segment_open(segments->fd, *name);
		struct segment_file segment = {};
		struct stat status;

		segment_name_parse(*name, &segment.start_ms);
		/* No recorder has run for a century, and such a number would overflow. */
		if (fd < 0 || fstat(fd, &status) || segment.start_ms > ~0ULL / NS_PER_MS / 4)
			continue;
		segment.name = xformat("%s", *name);
		*vec_push(&segments->list) = segment;
		set_size(segments, newest(segments), status.st_size);
	}
	own_names_deinit(&names);
	while (segments->list.count && !measure(segments, newest(segments)))
		remove_segment(segments, newest(segments));
}

struct error *segment_files_init(struct segment_files *segments, const char *path,
				 const struct retention *retention, const struct invoker *owner)
{
	*segments = (struct segment_files){ .path = path,
					    .retention = retention,
					    .owner = owner,
					    .fd = open_folder(path, owner),
					    .sink.write = append,
					    .open_fd = -1 };
	if (segments->fd < 0 || faccessat(segments->fd, ".", W_OK | X_OK, AT_EACCESS))
		return cannot_use(path);
	if (flock(segments->fd, LOCK_EX | LOCK_NB))
		return errno != EWOULDBLOCK ?
			       cannot_use(path) :
			       error_remedy(error_create("another recorder is writing to %s", path),
					    "stop that one first, or give -o another folder");
	adopt_earlier_runs(segments);
	return NULL;
}

void segment_files_deinit(struct segment_files *segments)
{
	segment_files_close(segments);
	vec_for_each(segment, &segments->list)
		free(segment->name);
	vec_deinit(&segments->list);
	close_indirect(&segments->fd);
}

void segment_files_open(struct segment_files *segments)
{
	u64 start_ms = segments->recorded_ns / NS_PER_MS;

	if (segments->list.count)
		start_ms = MAX(start_ms, newest(segments)->start_ms + 1);
	for (int tries = 0; tries < MAX_NAME_TRIES; tries++) {
		char *name = segment_name_format(start_ms, time(NULL), SEGMENT_SUFFIX);

		segments->open_fd = own_file_create(segments->fd, name, segments->owner);
		segments->open_failure = errno;
		if (segments->open_fd >= 0) {
			*vec_push(&segments->list) = (struct segment_file){ name, start_ms, 0 };
			segments->recorded_ns = MAX(segments->recorded_ns, start_ms * NS_PER_MS);
			segments->open_has_time = false;
			return;
		}
		if (errno == EEXIST)
			start_ms++;
		else if (!make_room(segments))
			tries = MAX_NAME_TRIES;
		free(name);
	}
}

int segment_files_advance(struct segment_files *segments, u64 ns)
{
	bool is_first = !segments->open_has_time;
	int result = 0;

	segments->recorded_ns += ns;
	segments->open_has_time = true;
	keep_within_bounds(segments, 0);
	if (segments->retention->sync) {
		output_wait_begin();
		result = fdatasync(segments->open_fd) || (is_first && fsync(segments->fd)) ? -1 : 0;
		output_wait_end();
	}
	return result;
}

void segment_files_close(struct segment_files *segments)
{
	if (segments->open_fd < 0)
		return;
	close(segments->open_fd);
	segments->open_fd = -1;
	if (!segments->open_has_time)
		remove_segment(segments, newest(segments));
}

u64 segment_files_free_bytes(const struct segment_files *segments)
{
	struct statvfs system;

	/* One that gives no size has no limit. */
	if (fstatvfs(segments->fd, &system) || !system.f_blocks)
		return ~0ULL / 2;
	return (u64)system.f_frsize * (geteuid() ? system.f_bavail : system.f_bfree);
}

bool segment_files_folder_is_gone(const struct segment_files *segments)
{
	struct stat status;

	return fstat(segments->fd, &status) ? errno == ENOENT || errno == ESTALE : !status.st_nlink;
}
