/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison of several runs a side, in the form that the page has for two recordings. */
#ifndef WPLAT_RENDER_HTML_HTML_RUNS_H
#define WPLAT_RENDER_HTML_HTML_RUNS_H

#include "analysis/diff/gate.h"
#include "render/html/html_page.h"

/* @shown is the path of the run that the rest of the page is of. */
void html_runs_add(struct html_page *page, json_object *scopes, const struct gate *gate,
		   const char *shown);
/* Says of a table in either form what its columns are, and under what changes are added up. */
void html_add_keys(json_object *table, const struct key_list *keys, double percent_limit);

#endif
