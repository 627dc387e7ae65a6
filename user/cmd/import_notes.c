// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/import_notes.h"
#include "cmd/message.h"

void import_notes_print(const struct recording *rec, const char *path)
{
	const char *unused = recording_info(rec, "unused");
	const char *clock = recording_info(rec, "impossible-clock");

	if (*unused)
		message_note("%s also holds what wplat does not use here: %s", path, unused);
	if (recording_says(rec, "timestamps", "no"))
		message_note(
			"%s has no timestamps, so its elapsed time is unknown: record with perf record -T",
			path);
	if (*clock)
		message_warn(error_create(
			"the periods of %s in %s add up to more time than its CPUs had, so they are shown as counts",
			clock, path));
}
