// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "analysis/query/order.h"

/* The two that are percentages go the same way as their metrics. */
static const struct column {
	const char *name;
	struct order order;
} others[] = {
	{ "latency", { ORDER_BY_METRIC, METRIC_WALL } },
	{ "overhead", { ORDER_BY_METRIC, METRIC_CPU } },
	{ "parallelism", { .kind = ORDER_BY_PARALLELISM } },
	{ "start", { .kind = ORDER_BY_START } },
	{ "duration", { .kind = ORDER_BY_DURATION } },
	{ "count", { .kind = ORDER_BY_RUNS } },
	{ "rss", { .kind = ORDER_BY_RSS } },
	{ "slack", { .kind = ORDER_BY_SLACK } },
	{ "steps", { .kind = ORDER_BY_STEPS } },
	{ "readers", { .kind = ORDER_BY_READERS } },
};

struct error *order_parse(struct order *order, const char *text, u32 metrics, u32 kinds)
{
	struct error *error;
	byte_vec known = {};

	*order = (struct order){};
	for (size_t i = 0; text && !order->kind && i < NR_METRICS + ARRAY_SIZE(others); i++) {
		struct column column = i < NR_METRICS ? (struct column){ metric_infos[i].name,
									 { ORDER_BY_METRIC, i } } :
							others[i - NR_METRICS];

		if (column.order.kind == ORDER_BY_METRIC ?
			    !(metrics & METRIC_BIT(column.order.metric)) :
			    !(kinds & column.order.kind))
			continue;
		if (!strcasecmp(text, column.name))
			*order = column.order;
		bytes_append(&known, ", ", known.count ? 2 : 0);
		bytes_append(&known, column.name, strlen(column.name));
	}
	error = !text || order->kind ?
			NULL :
			error_remedy(error_create("this view has no column '%s' to order by", text),
				     "its columns are %.*s", (int)known.count, known.at);
	vec_deinit(&known);
	return error;
}

u64 order_rank(struct order order, const struct measure *measure, const struct runs *runs)
{
	switch (order.kind) {
	case ORDER_BY_METRIC:
		if (order.metric == METRIC_WALL)
			return costs_elapsed(&measure->cost) ?: measure->cost.of[METRIC_SERIAL];
		return measure->cost.of[order.metric];
	case ORDER_BY_RSS:
		return runs->max_rss_bytes;
	case ORDER_BY_SLACK:
		return runs->has_slack ? ~runs->slack_ns : 0;
	case ORDER_BY_DURATION:
		return runs->duration_ns;
	case ORDER_BY_RUNS:
		return runs->count;
	case ORDER_BY_START:
		return runs->count ? ~runs->start_ns : 0;
	case ORDER_BY_PARALLELISM:
		/* To the digit that is shown, so that rows which look alike stay in the order of time. */
		return ~(u64)MIN(measure->parallelism * 10 + 0.5, 1e18);
	default:
		return 0;
	}
}
