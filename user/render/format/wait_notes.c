// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/wait_notes.h"
#include "store/imported.h"

static bool asks_for_objects(const struct key_list *keys)
{
	return key_list_has(keys, KEY_SYSCALL) || key_list_has(keys, KEY_OBJECT) ||
	       key_list_has(keys, KEY_HOLDER) || key_list_has(keys, KEY_BLAMED);
}

static void note_objects(sentence_vec *notes, const struct recording *rec,
			 const struct wait_options *wanted)
{
	if (!(wanted->only_locks || asks_for_objects(&wanted->keys)) ||
	    wanted->source == SOURCE_RUNNABLE)
		return;
	if (!recording_has_wait_objects(rec))
		sentences_add(notes,
			      "this recording does not say what each wait was for: record again, "
			      "with --off-cpu");
	else if (recording_says(rec, "wait-objects", "sampled"))
		sentences_add(
			notes,
			"the perf engine cannot name a kernel lock, the file behind a page fault "
			"or what ended a poll: record with the module");
	else if (recording_says(rec, "wait-objects", "sleepers"))
		sentences_add(
			notes,
			"sleeping threads were only looked at now and then, so short waits have "
			"no system call, object or holder: record with sudo, or with this "
			"version's module");
}

static void note_culprits(sentence_vec *notes, const struct recording *rec,
			  const struct wait_options *wanted)
{
	if (!key_list_has(&wanted->keys, KEY_BEHIND) || rec->delay_shares.count)
		return;
	if (!recording_says(rec, "engine", "module") || !metric_is_recorded(METRIC_OFF_CPU, rec) ||
	    !recording_says(rec, "wait-objects", "observed"))
		sentences_add(notes,
			      "this recording does not say who had the CPU: record with this "
			      "version's module, and --off-cpu");
}

static void note_limits(sentence_vec *notes, const struct recording *rec,
			const struct wait_options *wanted)
{
	if (!recording_sees_wakeups(rec))
		sentences_add(
			notes,
			"the perf engine saw no wake-up, so it knows neither who woke a thread, "
			"nor how long it then queued: record with the module, or with sudo and "
			"--off-cpu where tracefs is mounted");
	else if (wanted->stacks && recording_says(rec, "stacks", "none"))
		sentences_add(notes, "this recording has no call stacks: record with -g");
	if (!metric_is_recorded(METRIC_OFF_CPU, rec) && wanted->longest &&
	    wanted->source == SOURCE_RUNNABLE)
		sentences_add(notes,
			      "only delays in which nothing ran are listed: record with --off-cpu");
}

/* No option of wplat record helps with a file that perf recorded. */
static void note_tracepoints(sentence_vec *notes, const struct recording *rec,
			     const struct wait_options *wanted)
{
	const struct key_list *keys = &wanted->keys;

	if (!recording_sees_wakeups(rec))
		sentences_add(
			notes,
			"this file has no wake-ups, so it says neither who woke a thread, nor how "
			"long it then queued: give perf record -e sched:sched_waking as well");
	else if (recording_says(rec, SCHED_KEY, "plain") && wanted->source != SOURCE_RUNNABLE)
		sentences_add(
			notes,
			"without the kernel's stacks and names, timers and disks count as interrupt: "
			"record with -g, and read the file where perf left its ~/.debug");
	if (wanted->stacks && recording_says(rec, "stacks", "none"))
		sentences_add(notes, "this file has no call stacks: record with -g");
	if (wanted->only_locks || key_list_has(keys, KEY_OBJECT) ||
	    key_list_has(keys, KEY_HOLDER) || key_list_has(keys, KEY_BEHIND))
		sentences_add(notes,
			      "wplat names no locks, objects, holders or who had the CPU from "
			      "perf's samples: for those, use wplat record --off-cpu");
}

sentence_vec wait_notes_find(const struct recording *rec, const struct wait_options *wanted)
{
	sentence_vec notes = {};

	if (recording_has_sched_samples(rec)) {
		note_tracepoints(&notes, rec, wanted);
		return notes;
	}
	note_limits(&notes, rec, wanted);
	note_objects(&notes, rec, wanted);
	note_culprits(&notes, rec, wanted);
	return notes;
}
