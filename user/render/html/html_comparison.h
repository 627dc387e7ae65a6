/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat diff says, on the page of the later recording. */
#ifndef WPLAT_RENDER_HTML_HTML_COMPARISON_H
#define WPLAT_RENDER_HTML_HTML_COMPARISON_H

#include "analysis/diff/gate.h"
#include "analysis/diff/diff.h"
#include "render/html/html_page.h"

struct html_comparison {
	/* One of these two, computed. The page's selection is the diff's later one. */
	const struct diff *diff;
	const struct gate *gate;
	const char *paths[NR_SIDES]; /* for a gate, only that of the page's own recording */
};

void html_comparison_add(struct html_page *page, json_object *scopes);

#endif
