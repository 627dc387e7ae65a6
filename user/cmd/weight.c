// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/weight.h"

enum metric weight_parse(const struct cmdline *line, struct input *input)
{
	enum metric metric = metric_find(line->value);

	if (metric == NR_METRICS)
		cmdline_refuse_value(line, "wall, cpu or off-cpu");
	input->filter.blocked = metric == METRIC_OFF_CPU;
	return metric;
}
