// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/nameless.h"
#include "analysis/query/span_windows.h"
#include "cmd/message.h"
#include "cmd/report_notes.h"

#define MAX_NAMELESS_NOTES 5

static const char *how_to_name(const struct recording *rec, const struct dso *dso)
{
	if (dso->flags & DSO_KERNEL)
		return "record with sudo";
	if (dso->flags & DSO_GENERATED && recording_says(rec, "runtimes", "yes"))
		return "a running Node must have been started with --perf-basic-prof; for Java's interpreter, record as root and without --call-graph fp; other runtimes must write /tmp/perf-PID.map or a jitdump";
	if (dso->flags & DSO_GENERATED)
		return "for Java and Node, use wplat record --runtimes; other runtimes must write /tmp/perf-PID.map or a jitdump";
	if (dso->flags & DSO_UNREADABLE)
		return "it was gone, changed or unreadable when it was needed";
	return "install its debug symbols or set DEBUGINFOD_URLS, and record again";
}

static void note_missing_detail(const struct profile *profile)
{
	const struct profile_options *options = profile->options;
	const struct recording *rec = profile->selection->rec;
	nameless_vec list = {};

	if ((options->children || options->graph) && recording_says(rec, "stacks", "none"))
		message_note("this recording has no call stacks: record with -g");
	if (key_list_has(&options->keys, KEY_SYSCALL) && !rec->samples_have_syscalls)
		message_note(
			"no sample of this recording has a system call: only the module sees them");
	nameless_find(profile, &list);
	for (size_t i = 0; i < MIN(list.count, MAX_NAMELESS_NOTES); i++)
		message_note("%s lacks symbols for %.1f%% of the %s: %s",
			     recording_string(rec, list.at[i].dso->path), list.at[i].measure.share,
			     profile->selection->counts_events ? "events" : "time",
			     how_to_name(rec, list.at[i].dso));
	vec_deinit(&list);
}

static void note_few_samples(const struct profile *profile)
{
	vec_for_each(scope, &profile->scopes) {
		const struct row *row = profile_shaky_row(profile, scope);

		if (!row)
			continue;
		message_note(
			"%s rests on %llu sample%s, too few to rank it: record for longer, or raise -F",
			row == scope->rows.at ? "the first row" : "a leading row",
			row->self.cost.nr_samples, row->self.cost.nr_samples == 1 ? "" : "s");
		return;
	}
}

static void note_spans(const struct selection *selection)
{
	u64 running_ns = 0, length_ns = 0;

	for (u32 place = 0; selection->spans && place < selection->scopes.count; place++) {
		running_ns += span_windows_times(selection->spans, place).running_ns;
		length_ns += span_windows_times(selection->spans, place).length_ns;
	}
	if (running_ns < length_ns / 2)
		message_note(
			"these rows are only the time that the spans ran: for the rest, give the "
			"same filters to wplat waits");
	if (recording_nr_span_kinds(selection->rec) && !selection->spans)
		message_note(
			"this recording has spans; for their percentiles and what makes the slow "
			"ones slow, run: wplat spans");
}

void report_notes_print(const struct profile *profile)
{
	note_missing_detail(profile);
	note_few_samples(profile);
	note_spans(profile->selection);
	if (key_list_has(&profile->options->keys, KEY_STEP) &&
	    recording_says(profile->selection->rec, "arguments", "no"))
		message_note(
			"this was recorded with --no-args, so steps have only their programs' names");
}
