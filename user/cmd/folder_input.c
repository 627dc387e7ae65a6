// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "cmd/folder_input.h"
#include "cmd/message.h"
#include "join/join.h"
#include "render/format/break_words.h"

#define MAX_LISTED 5

static struct error *join_once(struct folder *folder, const struct window *window, int fd,
			       struct join_summary *summary)
{
	struct error *error = folder_plan(folder);
	u64 from, to;

	join_summary_deinit(summary);
	error = error ?: window_resolve(window, &folder->outline, &from, &to);
	if (error)
		return error;
	if (ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET))
		return error_from_errno("cannot make room for %s", folder->path);
	return join_segments(folder, from, to, fd, summary);
}

static void warn_of_faults(const struct folder *folder)
{
	size_t count = 0;

	vec_for_each(segment, &folder->all)
		if (segment->fault && ++count <= MAX_LISTED)
			message_warn(error_create("%s; %s is left out", segment->fault->message,
						  segment->state == SEGMENT_USELESS ?
							  "that segment" :
							  "the end of that segment"));
	if (count > MAX_LISTED)
		message_warn(error_create("%zu more segments of %s are damaged or cannot be read",
					  count - MAX_LISTED, folder->path));
}

static void warn_of_changes(const char *path, struct join_summary *summary)
{
	static const char *const settings[] = { "host",	  "engine", "event",   "frequency",
						"period", "stacks", "off-cpu", "split" };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct joined_info *info = joined_infos_get(&summary->infos, settings[i]);

		if (info->earlier)
			message_warn(error_remedy(
				error_create("the runs in %s differ in %s: %s, then %s", path,
					     settings[i], info->earlier, info->value),
				"read one of them, with --time"));
	}
}

static struct error *cannot_join(const char *path, u32 type)
{
	return error_remedy(
		error_create("%s has records of type %u, which this wplat cannot join", path, type),
		"open it with a newer wplat");
}

void folder_input_join(const char *path, const struct window *window, bool copy, int fd)
{
	struct join_summary summary = {};
	struct folder folder;
	struct error *error = folder_init(&folder, path);

	for (bool again = !error; again; again = !error && folder.is_stale)
		error = join_once(&folder, window, fd, &summary);
	if (error && error->code == EACCES)
		error = error_remedy(error,
				     "a recording is private to its owner: use sudo, or chown it");
	if (folder.usable.count)
		warn_of_faults(&folder);
	message_check(error);
	warn_of_changes(path, &summary);
	if (summary.foreign_type)
		(copy ? message_check : message_warn)(cannot_join(path, summary.foreign_type));
	join_summary_deinit(&summary);
	folder_deinit(&folder);
}

void folder_input_note_breaks(const char *path, const struct selection *selection)
{
	size_t count = 0;

	vec_for_each(at, &selection->rec->breaks) {
		auto_free char *sentence = NULL;

		if (at->time < selection->from || at->time > selection->to ||
		    !break_is_notable(at) || ++count > MAX_LISTED)
			continue;
		sentence = break_sentence(at);
		message_note("in %s, %s", path, sentence);
	}
	if (count > MAX_LISTED)
		message_note("%s has %zu more gaps and steps of the clock: --json lists them", path,
			     count - MAX_LISTED);
}
