/* SPDX-License-Identifier: GPL-2.0-only */
/* The report by file, as a table or as JSON. */
#ifndef WPLAT_RENDER_TEXT_FILE_TABLE_H
#define WPLAT_RENDER_TEXT_FILE_TABLE_H

#include <stdio.h>

#include "analysis/profile/file_costs.h"

void file_text_write(FILE *out, const struct file_costs *costs);
void file_json_write(FILE *out, const struct file_costs *costs);

#endif
