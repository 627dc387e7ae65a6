/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical path, and what each step waited for. assets/report/path.js shows them. */
#ifndef WPLAT_RENDER_HTML_HTML_PATH_H
#define WPLAT_RENDER_HTML_HTML_PATH_H

#include "render/html/html_page.h"

void html_path_add(struct html_page *page, u32 place, json_object *scope);

#endif
