// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "cmd/export_cut.h"
#include "cut/cut.h"
#include "store/counts.h"
#include "store/imported.h"
#include "util/file.h"

bool export_cut_takes(const struct option_spec *option)
{
	static const char *const names[] = { "input", "output", "format", "scope", "time" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(option->name, names[i]))
			return true;
	return false;
}

static bool takes_part(const struct input *input)
{
	return input->filter.time.given || input->filter.scope;
}

void export_cut_open(struct input *input)
{
	input->native = input->needs_all_files = input->copies = true;
	input->wants = WANT_TIME;
	input_open(input, true);
	if (input->is_perf_data && (*recording_info(&input->rec, HAS_BRANCHES_KEY) ||
				    *recording_info(&input->rec, HAS_MEMORY_KEY)))
		message_warn(error_remedy(
			error_create(
				"a recording cannot hold the branches and data addresses of %s, so they are left out",
				input->path),
			"for -b, --mem-mode or --c2c, send the perf.data itself"));
	if (!takes_part(input))
		return;
	message_check(cut_check(&input->selection));
	if (*recording_info(&input->rec, COUNT_INFO_KEY))
		message_note("the counters' totals are of all of %s, so the cut has none",
			     input->path);
}

/* All of it is a recording already: the folder was joined, or the perf.data imported. */
static struct error *write_whole(const struct input *input, int fd)
{
	return file_write_all(fd, input->bytes, input->rec.good_bytes) ?
		       error_from_errno("cannot write the recording") :
		       NULL;
}

void export_cut_write(struct input *input, struct destination *destination)
{
	int fd = fileno(destination->file);
	struct error *error;

	/* It is as private as any recording. Not every file system has modes. */
	if (destination->target)
		fchmod(fd, 0600);
	error = takes_part(input) ? cut_write(&input->selection, fd) : write_whole(input, fd);
	if (error)
		destination_abandon(destination);
	message_check(error);
}
