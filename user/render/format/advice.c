// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/advice.h"
#include "render/format/bottleneck_advice.h"
#include "render/format/style.h"
#include "util/file.h"

char *advice_for_cause(enum cause cause, const char *waker)
{
	static const char *const words[NR_CAUSES] = {
		[CAUSE_RUNNABLE] = "for a CPU",
		[CAUSE_DISK] = "for the disk",
		[CAUSE_TIMER] = "for a timer",
		[CAUSE_OUTSIDE] = "for a process outside the scope",
		[CAUSE_INTERRUPT] = "for the network or another device",
		[CAUSE_UNKNOWN] = "for something that was not recorded",
		[CAUSE_INSIDE] = "for another thread",
	};

	if (cause == CAUSE_OUTSIDE && waker && *waker)
		return xformat("for %s, outside the scope", waker);
	return xformat("%s", words[cause]);
}

char *advice_for_start(const struct names *names, const struct path_reason *reason)
{
	const char *step = names_text(names, reason->step);

	switch (reason->kind) {
	case AFTER_FILE:
		return xformat("needed %s",
			       path_basename(recording_string(names->rec, reason->file)));
	case AFTER_HELD_BACK:
		return xformat("waited for '%s' with a slot free", step);
	case AFTER_ASSUMED:
		return xformat("probably needed '%s'", step);
	case AFTER_SLOT:
		return xformat("waited for a slot");
	case AFTER_UNKNOWN:
		return xformat("waited for a slot or for '%s'", step);
	default:
		return NULL;
	}
}

static char *tell_wait(const struct names *names, const struct finding *finding, const char *amount)
{
	auto_free char *cause = advice_for_cause(
		finding->cause,
		finding->waker == NO_WAKER ? NULL : names_text(names, finding->waker));

	return xformat("Nothing ran for %s, while '%s'%s waited %s. %s", amount,
		       names_text(names, *finding->steps), finding->wholly ? "" : " and others",
		       finding->cause == CAUSE_UNKNOWN ?
			       "for a wake-up or a CPU; this recording cannot tell which" :
			       cause,
		       finding->cause == CAUSE_RUNNABLE ? "Give it more CPU time" :
		       finding->cause == CAUSE_DISK	? "Keep those files in memory" :
							  "Do away with that wait");
}

static char *tell_cpus(const struct finding *finding)
{
	struct figure jobs = finding->jobs ? style_figure(" with %u jobs", finding->jobs) :
					     style_figure("%s", "");

	if (finding->limit == LIMIT_OF_NEIGHBOURS)
		return xformat("Other work left it only %.1f of its %u CPUs. Run it by itself%s",
			       finding->cpus_had, finding->cpus, jobs.text);
	if (finding->limit == LIMIT_OF_SETTING)
		return xformat("An affinity mask or a cgroup held it to %.3g of the %u CPUs. "
			       "Run it on all of them%s",
			       finding->cpus_had, finding->cpus, jobs.text);
	return xformat("It kept its CPUs busy. Run it on %u%s", finding->cpus, jobs.text);
}

static char *tell_unread(const struct names *names, const struct finding *finding)
{
	struct figure others =
		finding->count ? style_figure(" and %s more", style_count(finding->count).text) :
				 style_figure("%s", "");

	return xformat("'%s'%s waited for '%s' with a slot free, and read no file of it. "
		       "If there is no need to wait, drop that dependency",
		       names_text(names, finding->steps[1]), others.text,
		       names_text(names, finding->steps[0]));
}

/* What was seen, and then what to do, with no full stop. */
static char *tell_remedy(const struct names *names, const struct finding *finding)
{
	struct figure time = style_time(finding->measure.cost.wall_ns);
	auto_free char *amount = xformat("%s (%.0f%%)", time.text, finding->measure.latency);
	const char *step = names_text(names, *finding->steps);

	switch (finding->kind) {
	case FINDING_MORE_JOBS:
		return xformat("CPUs stood idle while it ran %u job%s at a time. Run %u",
			       finding->jobs_had, finding->jobs_had > 1 ? "s" : "", finding->jobs);
	case FINDING_MORE_CPUS:
		return tell_cpus(finding);
	case FINDING_START_EARLIER:
		return xformat(
			"'%s' waited for a slot until %s, and then set the time. Start it first",
			step, time.text);
	case FINDING_UNREAD:
		return tell_unread(names, finding);
	case FINDING_PROBES:
		return xformat(
			"'%s' ran the compiler %s times as a probe, for %s. Cache the answers",
			step, style_count(finding->count).text, time.text);
	case FINDING_SPLIT:
		return xformat(
			"'%s' took %s, mostly alone. Split it in two, or make it twice as fast",
			step, amount);
	case FINDING_SPEED_UP:
		return xformat("'%s' took %s. Make it twice as fast", step, amount);
	case FINDING_WAIT:
		return tell_wait(names, finding, amount);
	case FINDING_ALONE:
		return xformat("'%s' ran alone for %s. Spread it over the CPUs", step, amount);
	case FINDING_SERIAL:
		return xformat("It %s used more than one CPU: %s went by on one. "
			       "Run its work side by side",
			       finding->wholly ? "never" : "hardly ever", amount);
	default:
		return xformat("On average %.1f threads were ready but had no CPU, for %s in all. "
			       "Give it more CPUs",
			       finding->queued, time.text);
	}
}

char *advice_for_finding(const struct names *names, const struct finding *finding)
{
	auto_free char *remedy = NULL;

	if (finding->kind == FINDING_BOTTLENECK)
		return bottleneck_advice(names, &finding->bottleneck, finding->measure.latency);
	remedy = tell_remedy(names, finding);
	return xformat("%s, to save %s %s.", remedy, finding->is_assured ? "about" : "up to",
		       style_time(finding->saving_ns).text);
}

static void put_items(FILE *out, const struct names *names, const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		auto_free char *sentence = advice_for_finding(names, &findings->at[i]);

		style_put_item(out, sentence);
	}
}

void advice_put_findings(FILE *out, const struct names *names, const struct findings *findings)
{
	struct style style = style_for(out);

	if (findings->count)
		fprintf(out, "\n%sFindings%s\n", style.bold, style.plain);
	put_items(out, names, findings);
}

void advice_put_all_findings(FILE *out, const struct selection *selection,
			     const struct findings *findings)
{
	struct style style = style_for(out);

	if (selection->scopes.count == 1) {
		advice_put_findings(out, &selection->names, findings);
		return;
	}
	for (u32 place = 0; place < selection->scopes.count; place++) {
		if (!findings[place].count)
			continue;
		fprintf(out, "\n%sFindings for ", style.bold);
		style_put_name(
			out,
			recording_string(selection->rec, selection_scope(selection, place)->name),
			0);
		fprintf(out, "%s\n", style.plain);
		put_items(out, &selection->names, &findings[place]);
	}
}

void advice_put_changes(FILE *out, const change_vec *changes)
{
	vec_for_each(change, changes) {
		fputs(change == changes->at ? "" : " and ", out);
		style_put_name(out, change->name, 0);
		fprintf(out, " %gx as fast", change->factor);
	}
}

void advice_put_estimate(FILE *out, const struct scope *scope, const change_vec *changes,
			 const struct estimate *estimate)
{
	const struct prediction *prediction = &estimate->prediction;
	struct style style = style_for(out);

	fprintf(out, "\n%sEstimate:%s with ", style.bold, style.plain);
	advice_put_changes(out, changes);
	fprintf(out, ", %s would become ", style_time(scope->elapsed_ns).text);
	if (!prediction->is_vague)
		fprintf(out, "about %s (", style_time(prediction->elapsed_ns).text);
	fprintf(out, "%s to %s%s.\n", style_time(prediction->low_ns).text,
		style_time(prediction->high_ns).text, prediction->is_vague ? "" : ")");
	fprintf(out, "That changes %s of wall time, of which %s had nothing beside it.\n",
		style_time(estimate->affected_ns).text, style_time(estimate->alone_ns).text);
}
