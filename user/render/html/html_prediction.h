/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat predict says when it is given no options. */
#ifndef WPLAT_RENDER_HTML_HTML_PREDICTION_H
#define WPLAT_RENDER_HTML_HTML_PREDICTION_H

#include "render/html/html_page.h"

void html_prediction_add(struct html_page *page, u32 place, json_object *scope);

#endif
