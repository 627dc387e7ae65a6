// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/text/hardware_columns.h"

void hardware_columns_put_headline(FILE *out, const struct recording *rec,
				   const struct stretch *stretch)
{
	fprintf(out,
		recording_has_branches(rec) ? ", %s branches in the samples of " :
					      ", a weight of %s in the samples of ",
		style_count(stretch->busy.cpu_ns).text);
	style_put_name(out, recording_info(rec, "event"), 0);
	fputc('\n', out);
	if (!recording_has_branches(rec))
		fputs("a sample's weight is its access's cycles, or 1 where those are unknown\n",
		      out);
	if (metric_is_recorded(METRIC_SERIAL, rec))
		fprintf(out, "Latency divides each %s by the number of threads that were running\n",
			recording_has_branches(rec) ? "branch" : "weight");
}

void hardware_columns_put_titles(FILE *out, const struct recording *rec)
{
	fprintf(out, "%12s%s  Overhead%s", recording_has_branches(rec) ? "Branches" : "Weight",
		metric_is_recorded(METRIC_SERIAL, rec) ? "  Latency" : "",
		recording_has_branches(rec) ? "     Mispredicted" : "    Samples    Mean");
}

void hardware_columns_put_row(FILE *out, const struct recording *rec, const struct measure *total,
			      const struct costs *self)
{
	u64 mispredicted = self->of[METRIC_MISPREDICTED];

	fprintf(out, "%12s", style_count(total->cost.events).text);
	if (metric_is_recorded(METRIC_SERIAL, rec))
		fprintf(out, "%8.1f%%", total->latency);
	fprintf(out, "%9.1f%%", total->overhead);
	if (recording_has_branches(rec))
		fprintf(out, "%10s%6.1f%%", style_count(mispredicted).text,
			100 * ratio(mispredicted, self->events));
	else
		fprintf(out, "%11s%8s", style_count(self->nr_samples).text,
			style_mean(self->events, self->nr_samples).text);
}
