// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/weight.h"

enum metric weight_parse(const struct cmdline *line)
{
	enum metric metric = metric_find(line->value);

	if (metric == NR_METRICS)
		cmdline_refuse_value(line, "wall or cpu");
	return metric;
}

void weight_check(enum metric metric, const struct input *input)
{
	if (!metric_is_recorded(metric, &input->rec))
		message_check(error_remedy(
			error_create("%s has no %s", input->path, metric_infos[metric].title),
			"use --weight cpu"));
}
