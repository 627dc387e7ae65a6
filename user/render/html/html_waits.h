/* SPDX-License-Identifier: GPL-2.0-only */
/* The page's tables of waits, each as some options of wplat waits give it. */
#ifndef WPLAT_RENDER_HTML_HTML_WAITS_H
#define WPLAT_RENDER_HTML_HTML_WAITS_H

#include "render/html/html_page.h"

/* Each table reads them all again, so past this number a page has none. */
#define HTML_MANY_WAITS 2000000

void html_waits_add(struct html_page *page, json_object *scopes);

#endif
