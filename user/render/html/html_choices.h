/* SPDX-License-Identifier: GPL-2.0-only */
/* The page's data again, under each --in-span and --slowest that its reader can choose. */
#ifndef WPLAT_RENDER_HTML_HTML_CHOICES_H
#define WPLAT_RENDER_HTML_HTML_CHOICES_H

#include "render/html/html.h"

/* Each is an element whose id is data-KIND-PERCENT. The page's first data must have been written. */
void html_choices_write(FILE *out, const struct html_request *request);

#endif
