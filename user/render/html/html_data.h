/* SPDX-License-Identifier: GPL-2.0-only */
/* What the HTML report's script reads. assets/report/data.js is the other half. */
#ifndef WPLAT_RENDER_HTML_HTML_DATA_H
#define WPLAT_RENDER_HTML_HTML_DATA_H

#include <stdio.h>

#include "render/html/html.h"

/* Writes it compressed by gzip. */
void html_data_write(FILE *out, const struct html_request *request);

#endif
