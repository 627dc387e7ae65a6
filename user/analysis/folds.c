// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/folds.h"

#define GLIMPSED_PARTS 3
/* In percent of the elapsed time, the least for which a node opens by itself. */
#define GLIMPSE_SHARE 5
#define DEEP_SHARE 0.5

struct layout {
	const struct folds *folds;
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
	const struct selection *selection = outline->pieces->selection;

	return node->measure.share * ratio(selection_scope(selection, node->place)->elapsed_ns,
					   selection->rec->ended - selection->rec->began);
}

static enum fold default_fold(const struct layout *layout, const struct node *whole, u32 index,
			      struct descent descent)
{
	const struct node *node = &layout->outline->nodes.at[index];
	bool above_keys =
		node->kind == NODE_SCOPE ||
		(node->kind == NODE_KEYS && node->end_key < layout->outline->pieces->keys.count);

	if (descent.deep && node->measure.share >= DEEP_SHARE)
		return FOLD_DEEP;
	if (node->kind == NODE_CALL && whole->nr_parts == 1 &&
	    (descent.above || layout->folds->all != FOLD_CLOSED))
		return FOLD_OPEN;
	if (layout->folds->all == FOLD_CLOSED)
		return FOLD_CLOSED;
	if (descent.seeking && !node->found && (above_keys || index == whole->first_part))
		return FOLD_OPEN;
	if (above_keys && share_of_recording(layout->outline, node) >= GLIMPSE_SHARE)
		return FOLD_GLIMPSE;
	return FOLD_CLOSED;
}

static bool is_shown(const struct outline *outline, u32 index)
{
	return outline->nodes.at[index].measure.share >= outline->options->percent_limit;
}

static void lay_out_parts(struct layout *layout, u32 index, enum fold fold, struct descent descent);

static void lay_out_node(struct layout *layout, const struct node *whole, u32 index,
			 struct descent descent)
{
	const struct node *node = &layout->outline->nodes.at[index];
	enum fold fold = map_get(&layout->folds->by_id, node->id) ?:
				 default_fold(layout, whole, index, descent);
	bool open = node->has_parts && fold != FOLD_CLOSED;

	*vec_push(layout->lines) = (struct outline_line){ .node = index,
							  .id = node->id,
							  .above = descent.above,
							  .indent = descent.indent,
							  .open = open };
	descent.above = layout->lines->count;
	descent.deep = fold == FOLD_DEEP;
	descent.seeking &= !node->found;
	/* The first of several calls begins a chain, which must stand out from its siblings. */
	descent.indent += node->kind != NODE_CALL || whole->nr_parts > 1;
	if (!open)
		return;
	outline_split(layout->outline, index);
	node = &layout->outline->nodes.at[index];
	descent.indent += node->kind == NODE_CALL && whole->nr_parts == 1 && node->nr_parts > 1;
	lay_out_parts(layout, index, fold, descent);
}

static void lay_out_parts(struct layout *layout, u32 index, enum fold fold, struct descent descent)
{
	struct node whole = layout->outline->nodes.at[index];
	u32 end = whole.first_part + whole.nr_parts, left = 0, room;

	for (u32 part = whole.first_part; part < end; part++)
		left += is_shown(layout->outline, part);
	room = fold == FOLD_GLIMPSE && left > GLIMPSED_PARTS + 1 ? GLIMPSED_PARTS : left;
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

void folds_lay_out(const struct folds *folds, struct outline *outline, outline_line_vec *lines)
{
	lines->count = 0;
	outline_split(outline, 0);
	lay_out_parts(&(struct layout){ folds, outline, lines }, 0, FOLD_OPEN,
		      (struct descent){ .deep = folds->all == FOLD_DEEP,
					.seeking = outline->options->search });
}

void folds_reset(struct folds *folds, enum fold all)
{
	map_deinit(&folds->by_id);
	*folds = (struct folds){ .all = all };
}
