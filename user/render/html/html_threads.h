/* SPDX-License-Identifier: GPL-2.0-only */
/* The page's lanes of threads. */
#ifndef WPLAT_RENDER_HTML_HTML_THREADS_H
#define WPLAT_RENDER_HTML_HTML_THREADS_H

#include "render/html/html_page.h"

void html_threads_add(struct html_page *page, json_object *scopes);

#endif
