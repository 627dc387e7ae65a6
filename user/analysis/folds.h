/* SPDX-License-Identifier: GPL-2.0-only */
/* Which nodes of an outline are open, and the lines that this leaves in sight. */
#ifndef WPLAT_ANALYSIS_FOLDS_H
#define WPLAT_ANALYSIS_FOLDS_H

#include "analysis/outline.h"

enum fold {
	FOLD_UNSET,
	FOLD_CLOSED,
	FOLD_GLIMPSE, /* its first few parts, and a line for the rest */
	FOLD_OPEN,
	FOLD_DEEP, /* open, as is all below it that matters */
};

/* What the reader has chosen. All zeros leaves it all to the defaults. */
struct folds {
	enum fold all;
	struct map by_id;
};

struct outline_line {
	u32 node;
	u32 id;
	u32 above;  /* the line that it is a part of, + 1, or 0 */
	u32 indent; /* a chain of calls that does not fork stays at one */
	u32 hidden; /* if not 0, it stands for so many more parts of the node */
	bool open;
};

typedef VEC(struct outline_line) outline_line_vec;

/* Replaces @lines. */
void folds_lay_out(const struct folds *folds, struct outline *outline, outline_line_vec *lines);
/* Forgets the choices for single nodes, and frees them. */
void folds_reset(struct folds *folds, enum fold all);

#endif
