// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "capture/retain/copies.h"
#include "store/segment_name.h"
#include "util/file.h"

#define SAVED_FOLDER "saved"
#define CAUSE_FILE "cause"
/* A copy has this suffix until it is whole. */
#define UNFINISHED ".part"
/* A trigger's copy may take this part of the bound on size. */
#define TRIGGER_SHARE 4

static const char *const suffixes[NR_COPY_CAUSES] = { "-signal", "-span", "-wait", "-pressure" };

/* Another's file in it stays, and so the folder does too. */
static void remove_copy(int saved, const char *name)
{
	auto_close int copy = own_folder_open(saved, name);
	name_vec names = {};

	if (copy < 0)
		return;
	own_names_list(copy, &names);
	vec_for_each(segment, &names)
		own_segment_remove(copy, *segment);
	own_names_deinit(&names);
	unlinkat(copy, CAUSE_FILE, 0);
	unlinkat(saved, name, AT_REMOVEDIR);
}

/* Triggers, however many, never push out a copy that somebody asked for. */
static void remove_oldest(int saved, u32 most)
{
	u32 nr_signalled = 0, nr_triggered = 0;
	name_vec names = {};

	own_names_list(saved, &names);
	for (size_t i = names.count; i--;) {
		u64 recorded_ms;
		const char *suffix = segment_name_parse(names.at[i], &recorded_ms);
		bool is_surplus = !strcmp(suffix, UNFINISHED);

		for (int cause = 0; cause < NR_COPY_CAUSES; cause++)
			if (!strcmp(suffix, suffixes[cause]))
				is_surplus = (cause == COPY_SIGNAL ? ++nr_signalled :
								     ++nr_triggered) > most;
		if (is_surplus)
			remove_copy(saved, names.at[i]);
	}
	own_names_deinit(&names);
}

/* A segment that somebody has removed or replaced is left out. */
static int add_segment(const struct segment_files *segments, const char *name, int copy)
{
	auto_close int from = own_segment_open(segments->fd, name), to = -1;
	ssize_t sent = 1;

	if (from < 0 || !linkat(segments->fd, name, copy, name, 0))
		return 0;
	/* The file system has no hard links, or the copies are on another. */
	to = own_file_create(copy, name, segments->owner);
	while (to >= 0 && sent > 0)
		sent = sendfile(to, from, NULL, 1 << 30);
	return to < 0 || sent < 0 ? -1 : 0;
}

static size_t first_wanted(const struct segment_files *segments, enum copy_cause cause, u64 ns)
{
	u64 most = cause == COPY_SIGNAL ? 0 : segments->retention->bytes / TRIGGER_SHARE;
	const struct segment_file *all = segments->list.at;
	size_t first = segments->list.count - 1;
	u64 bytes = all[first].size;

	while (first && segments->recorded_ns - all[first].start_ms * NS_PER_MS < ns &&
	       (!most || bytes + all[first - 1].size <= most))
		bytes += all[--first].size;
	return first;
}

static int fill(const struct segment_files *segments, size_t first, const char *why, int copy)
{
	auto_close int cause = own_file_create(copy, CAUSE_FILE, segments->owner);

	/* On a full disk, links may still be made. */
	if (cause >= 0)
		dprintf(cause, "%s\n", why);
	for (size_t i = first; i < segments->list.count; i++)
		if (add_segment(segments, segments->list.at[i].name, copy))
			return -1;
	return 0;
}

/* Its number must be above the others', or it would be the first to go. */
static u64 next_number(const struct segment_files *segments, int saved)
{
	u64 latest = 0;
	name_vec names = {};

	own_names_list(saved, &names);
	if (names.count)
		segment_name_parse(names.at[names.count - 1], &latest);
	own_names_deinit(&names);
	return MAX(segments->recorded_ns / NS_PER_MS, latest + 1);
}

struct error *copy_make(const struct segment_files *segments, enum copy_cause cause, u64 ns,
			const char *why, char **path)
{
	auto_close int saved = own_folder_make(segments->fd, SAVED_FOLDER, segments->owner);
	auto_free char *unfinished = NULL, *name = NULL;
	auto_close int copy = -1;
	struct error *error;

	if (saved >= 0 && !segments->list.count)
		return error_create("cannot set a copy aside: %s holds nothing", segments->path);
	if (saved >= 0) {
		u64 number = next_number(segments, saved);

		unfinished = segment_name_format(number, time(NULL), UNFINISHED);
		name = segment_name_format(number, time(NULL), suffixes[cause]);
		copy = own_folder_make(saved, unfinished, segments->owner);
	}
	if (copy >= 0 && !fill(segments, first_wanted(segments, cause, ns), why, copy) &&
	    !renameat(saved, unfinished, saved, name)) {
		remove_oldest(saved, segments->retention->save_max);
		*path = xformat("%s/" SAVED_FOLDER "/%s", segments->path, name);
		return NULL;
	}
	error = error_remedy(
		error_from_errno("cannot set a copy aside in %s/" SAVED_FOLDER, segments->path),
		"it must be a folder, not a link, on a disk with room");
	if (copy >= 0)
		remove_copy(saved, unfinished);
	return error;
}
