/* SPDX-License-Identifier: GPL-2.0-only */
/* What the HTML report's script reads. assets/report/data.js is the other half. */
#ifndef WPLAT_RENDER_HTML_HTML_DATA_H
#define WPLAT_RENDER_HTML_HTML_DATA_H

#include "render/html/html.h"

/* Compressed by gzip and in base64, so none of it can be taken for markup. The caller frees it. */
char *html_data_text(const struct html_request *request);

#endif
