// SPDX-License-Identifier: GPL-2.0-only
#include "render/advice.h"
#include "render/style.h"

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

static char *tell_wait(const struct names *names, const struct finding *finding, const char *amount)
{
	auto_free char *cause = advice_for_cause(
		finding->cause,
		finding->waker == WAIT_NO_NAME ? NULL : names_text(names, finding->waker));

	return xformat("Nothing ran for %s, while %s%s %s%s.", amount,
		       names_text(names, finding->name), finding->wholly ? "" : " and others",
		       finding->cause == CAUSE_UNKNOWN ? "slept" : "waited ",
		       finding->cause == CAUSE_UNKNOWN ? "" : cause);
}

char *advice_for_finding(const struct names *names, const struct finding *finding)
{
	struct figure time = style_time(finding->measure.weight.wall_ns);
	auto_free char *amount = xformat("%s (%.0f%%)", time.text, finding->measure.latency);

	switch (finding->kind) {
	case FINDING_ALONE:
		return xformat("'%s' ran alone for %s.", names_text(names, finding->name), amount);
	case FINDING_WAIT:
		return tell_wait(names, finding, amount);
	case FINDING_SERIAL:
		return xformat("It %s used more than one CPU: %s went by on one. Is -j missing?",
			       finding->wholly ? "never" : "hardly ever", amount);
	default:
		return xformat("On average %.1f threads were ready but had no CPU, for %s in all. "
			       "More jobs will not help.",
			       finding->queued, time.text);
	}
}

void advice_put_findings(FILE *out, const struct names *names, const struct findings *findings)
{
	struct style style = style_for(out);

	if (findings->count)
		fprintf(out, "\n%sFindings%s\n", style.bold, style.plain);
	for (size_t i = 0; i < findings->count; i++) {
		auto_free char *sentence = advice_for_finding(names, &findings->at[i]);

		fputs("  - ", out);
		style_put_name(out, sentence, 0);
		fputc('\n', out);
	}
}

void advice_put_estimate(FILE *out, const struct scope *scope, const change_vec *changes,
			 const struct estimate *estimate)
{
	struct figure expected = style_time(estimate->elapsed_ns);
	struct figure cautious = style_time(estimate->cautious_ns);
	struct style style = style_for(out);

	fprintf(out, "\n%sEstimate:%s with ", style.bold, style.plain);
	vec_for_each(change, changes) {
		fputs(change == changes->at ? "" : " and ", out);
		style_put_name(out, change->name, 0);
		fprintf(out, " %gx as fast", change->factor);
	}
	fprintf(out, ", %s would become about %s.\n", style_time(scope->elapsed_ns).text,
		expected.text);
	fprintf(out, "That scales %s of wall time, and takes all else to keep its pace.\n",
		style_time(estimate->affected_ns).text);
	if (estimate->is_shaky)
		fprintf(out, "Only %s of it ran alone. If other work hides the rest, expect %s.\n",
			style_time(estimate->alone_ns).text, cautious.text);
}
