/* SPDX-License-Identifier: GPL-2.0-only */
/* The headline and the figures of a report of branches, or of accesses to memory. */
#ifndef WPLAT_RENDER_TEXT_HARDWARE_COLUMNS_H
#define WPLAT_RENDER_TEXT_HARDWARE_COLUMNS_H

#include <stdio.h>

#include "analysis/query/measure.h"

/* The rest of the line that columns_put_scope() began, and what the columns mean. */
void hardware_columns_put_headline(FILE *out, const struct recording *rec,
				   const struct stretch *stretch);
void hardware_columns_put_titles(FILE *out, const struct recording *rec);
/* With children, @total has what the row's function calls. Otherwise it is @self. */
void hardware_columns_put_row(FILE *out, const struct recording *rec, const struct measure *total,
			      const struct costs *self);

#endif
