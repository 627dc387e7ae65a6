/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the HTML page, with the notes that the verbs would print about its recording. */
#ifndef WPLAT_CMD_PAGE_H
#define WPLAT_CMD_PAGE_H

#include "analysis/query/metrics.h"
#include "render/html/html.h"

/* Call it before input_open(), whose notes belong on the page too. */
void page_prepare(void);
/* The page has every weight, so the metric makes no difference. */
void page_write(FILE *out, struct selection *selection, enum metric metric);
void page_write_compared(FILE *out, struct selection *selection,
			 const struct html_comparison *comparison);

#endif
