/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a call tree down to what a page can carry. */
#ifndef WPLAT_ANALYSIS_TIMELINE_CALL_TRIM_H
#define WPLAT_ANALYSIS_TIMELINE_CALL_TRIM_H

#include "analysis/query/call_tree.h"

/*
 * Keeps about the @most heaviest nodes, and merges the others into one under each caller. @walk gets
 * those that stay, each before its children, and those by name. Returns, for each node, the position
 * there of the one that has its time. The caller frees that.
 */
u32 *call_tree_trim(struct call_tree *tree, size_t most, u32_vec *walk);

#endif
