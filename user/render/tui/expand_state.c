// SPDX-License-Identifier: GPL-2.0-only
#include "render/tui/expand_state.h"

#define PREVIEW_PARTS 3
/* In percent of the elapsed time, the least for which a node opens by itself. */
#define PREVIEW_SHARE 5
#define DEEP_SHARE 0.5

struct layout {
	const struct expand_state *expanded;
	struct outline *outline;
	outline_line_vec *lines;
};

/* What a node passes on to its parts. */
struct descent {
	u32 above;
	u32 indent;
	bool deep;
	bool seeking; /* what the search found is still further down */
};

/* A row can be all of a scope that lasted only a moment. */
static double share_of_recording(const struct outline *outline, const struct node *node)
{
	const struct selection *selection = outline->stacks->selection;

	return node->measure.share * ratio(selection->stretches[node->place].elapsed_ns,
					   overlap(selection->rec->began, selection->rec->ended,
						   selection->from, selection->to));
}

static enum expansion default_expansion(const struct layout *layout, const struct node *whole,
					u32 index, struct descent descent)
{
	const struct node *node = &layout->outline->nodes.at[index];
	bool above_keys =
		node->kind == NODE_SCOPE ||
		(node->kind == NODE_KEYS && node->end_key < layout->outline->stacks->keys.count);

	if (descent.deep && node->measure.share >= DEEP_SHARE)
		return EXPAND_DEEP;
	if (node->kind == NODE_CALL && whole->nr_parts == 1 &&
	    (descent.above || layout->expanded->all != EXPAND_CLOSED))
		return EXPAND_OPEN;
	if (layout->expanded->all == EXPAND_CLOSED)
		return EXPAND_CLOSED;
	if (descent.seeking && !node->found && (above_keys || index == whole->first_part))
		return EXPAND_OPEN;
	if (above_keys && share_of_recording(layout->outline, node) >= PREVIEW_SHARE)
		return EXPAND_PREVIEW;
	return EXPAND_CLOSED;
}

static bool is_shown(const struct outline *outline, u32 index)
{
	return outline->nodes.at[index].measure.share >= outline->options->percent_limit;
}

static void lay_out_parts(struct layout *layout, u32 index, enum expansion expansion,
			  struct descent descent);

static void lay_out_node(struct layout *layout, const struct node *whole, u32 index,
			 struct descent descent)
{
	const struct node *node = &layout->outline->nodes.at[index];
	enum expansion expansion = map_get(&layout->expanded->by_id, node->id) ?:
					   default_expansion(layout, whole, index, descent);
	bool open = node->has_parts && expansion != EXPAND_CLOSED;

	*vec_push(layout->lines) = (struct outline_line){ .node = index,
							  .id = node->id,
							  .above = descent.above,
							  .indent = descent.indent,
							  .open = open };
	descent.above = layout->lines->count;
	descent.deep = expansion == EXPAND_DEEP;
	descent.seeking &= !node->found;
	/* The first of several calls begins a chain, which must stand out from its siblings. */
	descent.indent += node->kind != NODE_CALL || whole->nr_parts > 1;
	if (!open)
		return;
	outline_split(layout->outline, index);
	node = &layout->outline->nodes.at[index];
	descent.indent += node->kind == NODE_CALL && whole->nr_parts == 1 && node->nr_parts > 1;
	lay_out_parts(layout, index, expansion, descent);
}

static void lay_out_parts(struct layout *layout, u32 index, enum expansion expansion,
			  struct descent descent)
{
	struct node whole = layout->outline->nodes.at[index];
	u32 end = whole.first_part + whole.nr_parts, left = 0, room;

	for (u32 part = whole.first_part; part < end; part++)
		left += is_shown(layout->outline, part);
	room = expansion == EXPAND_PREVIEW && left > PREVIEW_PARTS + 1 ? PREVIEW_PARTS : left;
	left -= room;
	for (u32 part = whole.first_part; room; part++) {
		if (!is_shown(layout->outline, part))
			continue;
		lay_out_node(layout, &whole, part, descent);
		room--;
	}
	if (left)
		*vec_push(layout->lines) = (struct outline_line){ .node = index,
								  .id = ~whole.id,
								  .above = descent.above,
								  .indent = descent.indent,
								  .hidden = left };
}

void expand_state_lay_out(const struct expand_state *expanded, struct outline *outline,
			  outline_line_vec *lines)
{
	lines->count = 0;
	outline_split(outline, 0);
	lay_out_parts(&(struct layout){ expanded, outline, lines }, 0, EXPAND_OPEN,
		      (struct descent){ .deep = expanded->all == EXPAND_DEEP,
					.seeking = outline->options->search });
}

void expand_state_reset(struct expand_state *expanded, enum expansion all)
{
	map_deinit(&expanded->by_id);
	*expanded = (struct expand_state){ .all = all };
}
