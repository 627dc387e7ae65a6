// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/weight.h"

enum metric weight_parse(const struct cmdline *line)
{
	enum metric metric = metric_find(line->value);

	if (metric == NR_METRICS || !metric_infos[metric].event)
		cmdline_refuse(
			line,
			"--weight takes wall, cpu, off-cpu or span, not '%s'; for a count, it takes events",
			line->value);
	return metric;
}
