// SPDX-License-Identifier: GPL-2.0-only
#include "capture/module/lacks.h"
#include "cmd/message.h"
#include "cmd/record_summary.h"
#include "cmd/span_summary.h"
#include "render/format/style.h"

/* The machine's figure comes from clock ticks, so less than this is noise. */
#define NOTABLE_CPU_NS (200 * NS_PER_MS)
/* A scope that gathered less than this has only its own start and end to show. */
#define TRIVIAL_CPU_NS (NS_PER_MS / 10)

static void note_empty_scopes(const struct target *target, const struct recorder_progress *progress)
{
	if (target->split || !target->cgroups.count) {
		if (progress->cpu_ns[0] < TRIVIAL_CPU_NS)
			message_warn(error_remedy(error_create("nothing ran in the scope"),
						  "record while it is at work"));
		return;
	}
	vec_for_each(cgroup, &target->cgroups)
		if (progress->cpu_ns[cgroup - target->cgroups.at] < TRIVIAL_CPU_NS)
			message_warn(error_remedy(
				error_create("nothing ran in the cgroup '%s'", cgroup->name),
				"find where the work runs with: wplat record -a --per cgroup"));
}

static u64 cpu_ns_inside(const struct session *session)
{
	const struct target *target = &session->options->target;
	u64 inside = 0;

	for (size_t i = 0; i < MAX(target->cgroups.count, 1); i++)
		if (target->split || i >= target->cgroups.count ||
		    !target_cgroup_is_nested(target, &target->cgroups.at[i]))
			inside += session->progress.cpu_ns[i];
	return inside;
}

static void note_escape(const struct session *session)
{
	const struct target *target = &session->options->target;
	u64 inside = cpu_ns_inside(session);
	u64 outside = session->machine_cpu_ns - MIN(session->machine_cpu_ns, inside);

	if (target->machine || outside <= inside ||
	    outside < MAX(NOTABLE_CPU_NS, session->progress.elapsed_ns / 10))
		return;
	message_warn(error_remedy(
		error_create(
			"most of the machine's CPU time was spent outside the scope: %s, against %s inside",
			style_time(outside).text, style_time(inside).text),
		"if the work went to a daemon or a container, add its cgroup: --cgroup NAME"));
}

static void note_silent_event(const struct session *session)
{
	const struct recorder_progress *progress = &session->progress;

	if (!progress->nr_samples && !progress->losses[LOSS_SAMPLE] &&
	    progress->cpu_ns[0] > NOTABLE_CPU_NS && !event_is_clock(&session->options->event))
		message_warn(error_remedy(
			error_create("the event %s gave no samples", session->options->event.name),
			"some virtual machines accept it and never count: leave out -e"));
}

static void note_old_kernel(const struct session *session)
{
	auto_free char *lacks = module_lacks_describe("");

	if (lacks && session->options->off_cpu && !strcmp(session->engine->type->name, "module"))
		message_note("%s", lacks);
}

void record_summary_note_target(const struct session *session)
{
	const struct target *target = &session->options->target;

	vec_for_each(cgroup, &target->cgroups)
		if (cgroup_was_removed(cgroup))
			message_note(
				"the cgroup '%s' was removed meanwhile, and is idle from then on",
				cgroup->name);
	note_empty_scopes(target, &session->progress);
	note_escape(session);
}

void record_summary_show(const struct session *session, const char *path, bool quiet)
{
	const struct recorder_progress *progress = &session->progress;
	auto_free char *spans = span_summary_count(session);

	if (path && !quiet)
		message_note("wrote %s: %s elapsed, %s samples, %s%s", path,
			     style_time(progress->elapsed_ns).text,
			     style_count(progress->nr_samples).text, spans,
			     style_bytes(progress->bytes).text);
	span_summary_show(session, cpu_ns_inside(session), quiet);
	message_losses(progress->losses);
	if (quiet)
		return;
	if (session->options->counted.count)
		message_note(
			"wplat report shows %s; %sfor the counts of all the events, add --header",
			session->options->event.name,
			session->options->sampled.count ? "for another, add --event NAME; " : "");
	record_summary_note_target(session);
	note_silent_event(session);
	note_old_kernel(session);
}
