/* SPDX-License-Identifier: GPL-2.0-only */
/* What --order-by can rank rows by. */
#ifndef WPLAT_ANALYSIS_QUERY_ORDER_H
#define WPLAT_ANALYSIS_QUERY_ORDER_H

#include "analysis/query/measure.h"

enum order_kind {
	ORDER_BY_METRIC = 1 << 0, /* the largest first */
	ORDER_BY_DURATION = 1 << 1,
	ORDER_BY_RUNS = 1 << 2,
	ORDER_BY_START = 1 << 3,       /* the earliest first */
	ORDER_BY_PARALLELISM = 1 << 4, /* the least first */
	ORDER_BY_RSS = 1 << 5,
	ORDER_BY_SLACK = 1 << 6, /* the least first */
	/* Only a row by file has these, so order_rank() does not know them. */
	ORDER_BY_STEPS = 1 << 7,
	ORDER_BY_READERS = 1 << 8,
};

#define SLACK_UNKNOWN (~0ULL)

/* All zeros is a view's own order. */
struct order {
	enum order_kind kind;
	enum metric metric;
};

/* When the steps or processes behind a row ran, and how they ended. */
struct runs {
	u32 count;
	u32 status;	   /* the first failure, or else 0 if any status is known */
	u64 start_ns;	   /* of the first, from the scope's start */
	u64 duration_ns;   /* for which any was under way */
	u64 max_rss_bytes; /* of the largest process, or 0 if that is unknown */
	u64 slack_ns;	   /* the least, if ->has_slack */
	bool has_slack;
};

/* A view has columns for a set of @metrics and of other @kinds. NULL is its own order. */
struct error *order_parse(struct order *order, const char *text, u32 metrics, u32 kinds);
/* Rows go by this number, the highest first. @runs may be NULL if the view has none. */
u64 order_rank(struct order order, const struct measure *measure, const struct runs *runs);

#endif
