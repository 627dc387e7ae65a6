/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's source lines and instructions, each with its time. */
#ifndef WPLAT_RENDER_TEXT_ANNOTATION_TABLE_H
#define WPLAT_RENDER_TEXT_ANNOTATION_TABLE_H

#include <stdio.h>

#include "analysis/annotate/annotation.h"

void annotation_text_write(FILE *out, const struct annotation *annotation);
/* It has every instruction, and every line with code, whatever the limit. */
void annotation_json_write(FILE *out, const struct annotation *annotation);

#endif
