/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat spans says, and a heat map of each name. */
#ifndef WPLAT_RENDER_HTML_HTML_SPANS_H
#define WPLAT_RENDER_HTML_HTML_SPANS_H

#include "render/html/html_page.h"

void html_spans_add(struct html_page *page, json_object *scopes);
/* The values of --in-span and --slowest that the data was made with. */
void html_spans_add_filter(struct html_page *page, json_object *document);

#endif
