/* SPDX-License-Identifier: GPL-2.0-only */
/* What the views of a page are made from, and the columns of numbers that they write. */
#ifndef WPLAT_RENDER_HTML_HTML_PAGE_H
#define WPLAT_RENDER_HTML_HTML_PAGE_H

#include "analysis/build/findings.h"
#include "analysis/timeline/timeline.h"
#include "render/format/json.h"
#include "render/html/html.h"

enum html_coding {
	HTML_PLAIN,
	HTML_DELTA /* for values that are near the one before */
};

struct html_page {
	const struct html_request *request;
	struct selection *selection;
	struct timelines timelines;   /* without their cells */
	struct predictor *predictors; /* by place, or NULL; as is the next */
	struct findings *findings;
	byte_vec columns;
	/* The column in hand. */
	byte_vec values;
	enum html_coding coding;
	u64 latest;
	bool is_open;
};

/* @name is TABLE.COLUMN. So many values must follow, each under 2^53. */
void html_column_begin(struct html_page *page, const char *name, enum html_coding coding,
		       size_t count);
void html_column_put(struct html_page *page, u64 value);
/* The next column does this for the one before. */
void html_column_end(struct html_page *page);
/* The id of a text among the page's names. */
u32 html_name(struct html_page *page, const char *text);

/* @value is worked out for each element, which it knows as "it". */
#define HTML_COLUMN(page, name, coding, vec, value)                  \
	do {                                                         \
		html_column_begin(page, name, coding, (vec)->count); \
		vec_for_each(it, vec)                                \
			html_column_put(page, value);                \
	} while (0)

#endif
