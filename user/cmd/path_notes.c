// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/message.h"
#include "cmd/path_notes.h"

void path_notes_print(const struct paths *paths)
{
	const struct recording *rec = paths->selection->rec;

	if (filter_needs_code(paths->selection->filter))
		message_note(
			"only the blocked parts of a path have a stack, so --symbols and --dsos keep no others");
	if (paths->by_wakeups && !recording_sees_wakeups(rec))
		message_note(
			"the perf engine saw no wake-up, so this follows only forks, exits and busy "
			"threads: a wait on a pipe or a socket shows as blocked");
	if (rec->losses[LOSS_WAIT] || rec->losses[LOSS_PERF])
		message_note("where records were lost, a thread that slept shows as running");
}
