/* SPDX-License-Identifier: GPL-2.0-only */
/* What someone needs in order to repeat a recording. */
#ifndef WPLAT_RENDER_TEXT_HEADER_H
#define WPLAT_RENDER_TEXT_HEADER_H

#include <stdio.h>

#include "analysis/model/facts.h"

void header_text_write(FILE *out, const struct recording *rec);
void header_json_write(FILE *out, const struct recording *rec);
/* As a person would write it. The caller frees it. */
char *header_fact_text(const struct fact *fact, const struct recording *rec);

#endif
