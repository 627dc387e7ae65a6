/* SPDX-License-Identifier: GPL-2.0-only */
/* Which nodes of an outline are open, and the lines that this leaves in sight. */
#ifndef WPLAT_RENDER_TUI_EXPAND_STATE_H
#define WPLAT_RENDER_TUI_EXPAND_STATE_H

#include "analysis/profile/outline.h"

enum expansion {
	EXPAND_UNSET,
	EXPAND_CLOSED,
	EXPAND_PREVIEW, /* its first few parts, and a line for the rest */
	EXPAND_OPEN,
	EXPAND_DEEP, /* open, as is all below it that matters */
};

/* What the reader has chosen. All zeros leaves it all to the defaults. */
struct expand_state {
	enum expansion all;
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
void expand_state_lay_out(const struct expand_state *expanded, struct outline *outline,
			  outline_line_vec *lines);
/* Forgets the choices for single nodes, and frees them. */
void expand_state_reset(struct expand_state *expanded, enum expansion all);

#endif
