/* SPDX-License-Identifier: GPL-2.0-only */
/* The process tree, as text and as JSON. */
#ifndef WPLAT_RENDER_FAMILY_TABLE_H
#define WPLAT_RENDER_FAMILY_TABLE_H

#include <stdio.h>

#include "analysis/family.h"

void family_text_write(FILE *out, const struct selection *selection, const relative_vec *relatives);
void family_json_write(FILE *out, const struct selection *selection, const relative_vec *relatives);

#endif
