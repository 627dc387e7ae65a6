/* SPDX-License-Identifier: GPL-2.0-only */
/* The process tree, as text and as JSON. */
#ifndef WPLAT_RENDER_TEXT_PROCESS_TREE_TABLE_H
#define WPLAT_RENDER_TEXT_PROCESS_TREE_TABLE_H

#include <stdio.h>

#include "analysis/profile/process_tree.h"

void process_tree_text_write(FILE *out, const struct selection *selection,
			     const process_row_vec *processes);
void process_tree_json_write(FILE *out, const struct selection *selection,
			     const process_row_vec *processes);

#endif
