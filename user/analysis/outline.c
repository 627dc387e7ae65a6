// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "analysis/outline.h"

/* One node being shared out among its parts. */
struct splitter {
	struct outline *outline;
	struct names *names;
	struct node whole;
	struct node blank; /* what its parts have in common */
	struct interner labels;
	u32_vec counted; /* by part: the latest piece that went to it, + 1 */
};

static const struct stack_time *piece_at(const struct outline *outline, u32 index)
{
	return &outline->pieces->times.at[index];
}

/* The next frame from @member's, in the direction of the calls, or 0. */
static u32 next_frame(const struct outline *outline, struct member member)
{
	const struct stack *stacks = outline->pieces->selection->rec->stacks.at;
	u32 at = piece_at(outline, member.piece)->stack;

	if (!outline->options->callees)
		return member.at ? stacks[member.at].caller : at;
	if (at == member.at)
		return 0;
	while (stacks[at].caller != member.at)
		at = stacks[at].caller;
	return at;
}

static bool leads_on(const struct outline *outline, const struct node *node, struct member member)
{
	const struct pieces *pieces = outline->pieces;

	if (node->kind == NODE_SCOPE ||
	    (node->kind == NODE_KEYS && node->end_key < pieces->keys.count))
		return true;
	return next_frame(outline, member);
}

/* A piece that comes to a part again, through recursion, counts once and at its outermost frame. */
static void add_member(struct splitter *splitter, const u32 *label, size_t length,
		       struct member member, bool own)
{
	struct outline *outline = splitter->outline;
	const struct stack_time *piece = piece_at(outline, member.piece);
	const struct piece_context *contexts = outline->pieces->contexts.at;
	bool added;
	u32 index = interner_add(&splitter->labels, label, length * sizeof(u32), &added);
	struct node *part;

	if (added) {
		part = vec_push(&outline->nodes);
		*part = splitter->blank;
		memcpy(part->values + part->first_key, label, length * sizeof(u32));
		part->place = contexts[piece->context].place;
		part->context = piece->context;
		*vec_push(&splitter->counted) = 0;
	}
	part = &outline->nodes.at[splitter->whole.first_part + index];
	if (own)
		weight_add(&part->self, piece->weight);
	if (splitter->counted.at[index] == member.piece + 1) {
		part->members.at[part->members.count - 1] = member;
		return;
	}
	splitter->counted.at[index] = member.piece + 1;
	*vec_push(&part->members) = member;
	weight_add(&part->measure.weight, piece->weight);
	if (contexts[piece->context].named > contexts[part->context].named)
		part->context = piece->context;
}

static void add_row(struct splitter *splitter, u32 index, u32 stack, u32 at)
{
	const struct pieces *pieces = splitter->outline->pieces;
	const struct stack_time *piece = piece_at(splitter->outline, index);
	u32 label[NR_KEYS], length = 0;

	for (u32 i = splitter->blank.first_key; i < splitter->blank.end_key; i++)
		label[length++] = piece_value(pieces, piece, i, stack);
	add_member(splitter, label, length, (struct member){ index, at },
		   stack == piece_own_stack(pieces, piece));
}

static void split_by_keys(struct splitter *splitter, struct member member)
{
	struct outline *outline = splitter->outline;
	const struct pieces *pieces = outline->pieces;
	const struct stack_time *piece = piece_at(outline, member.piece);
	u32 own = piece_own_stack(pieces, piece);

	if (!outline->options->children || !piece->stack || !key_list_has_code(&pieces->keys)) {
		bool from_row = !outline->options->callees && key_list_has(&pieces->keys, KEY_SYM);

		add_row(splitter, member.piece, own, from_row ? own : 0);
		return;
	}
	for (u32 at = piece->stack; at; at = splitter->names->rec->stacks.at[at].caller)
		if (!outline->options->search || search_finds_row(&outline->search, piece, at))
			add_row(splitter, member.piece, at, at);
}

static void split_by_call(struct splitter *splitter, struct member member)
{
	const struct outline *outline = splitter->outline;
	const struct recording *rec = splitter->names->rec;
	const struct stack_time *piece = piece_at(outline, member.piece);
	bool first = outline->options->focus && splitter->whole.kind != NODE_CALL;
	u32 at = first ? outline->focus[piece->stack] : next_frame(outline, member);
	u32 label[2] = { piece->no_stack };

	if (at) {
		label[0] = key_frame_value(splitter->names, KEY_SYM, at);
		label[1] = !first && rec->frames.at[rec->stacks.at[at].frame].flags & FRAME_INLINED;
	} else if (piece->stack || splitter->whole.kind == NODE_CALL) {
		return;
	}
	add_member(splitter, label, 2, (struct member){ member.piece, at }, at == piece->stack);
}

static void split_by_scope(struct splitter *splitter, struct member member)
{
	const struct pieces *pieces = splitter->outline->pieces;
	u32 place = pieces->contexts.at[piece_at(splitter->outline, member.piece)->context].place;
	u32 name = names_string(splitter->names, selection_scope(pieces->selection, place)->name);

	add_member(splitter, (u32[]){ name, place }, 2, member, false);
}

static struct node blank_part(const struct outline *outline, const struct node *whole)
{
	const struct outline_options *options = outline->options;
	u32 nr_keys = outline->pieces->keys.count;

	if (whole->kind == NODE_ROOT && options->place == OUTLINE_ALL_SCOPES)
		return (struct node){ .kind = NODE_SCOPE };
	if (options->focus || whole->kind == NODE_CALL || whole->end_key == nr_keys)
		return (struct node){ .kind = NODE_CALL };
	return (struct node){ .kind = NODE_KEYS,
			      .first_key = whole->end_key,
			      .end_key = options->nested ? whole->end_key + 1 : nr_keys };
}

static enum key key_of(const struct outline *outline, const struct node *node, u32 place)
{
	return node->kind == NODE_KEYS ? outline->pieces->keys.at[place] : KEY_SYM;
}

static u32 end_of_values(const struct node *node)
{
	return MAX(node->end_key, 1);
}

static void finish_part(struct outline *outline, struct node *part, u32 id)
{
	const struct pieces *pieces = outline->pieces;
	const struct selection *selection = pieces->selection;

	part->measure = measure_in(selection->rec, selection_scope(selection, part->place),
				   part->measure.weight);
	part->inlined = part->kind == NODE_CALL && part->values[1];
	part->id = id + part->inlined;
	for (u32 i = part->first_key; i < end_of_values(part); i++) {
		enum key key = key_of(outline, part, i);
		const char *name = key_infos[key].numeric ?
					   NULL :
					   names_text(&selection->names, part->values[i]);

		part->id = name ? crc32(part->id, (const u8 *)name, strlen(name) + 1) :
				  crc32(part->id, (const u8 *)&part->values[i], sizeof(u32));
		if (outline->options->search && part->kind != NODE_SCOPE && part->kind != NODE_IDLE)
			part->found |= search_finds_value(&outline->search, key, part->values[i],
							  pieces->contexts.at[part->context].comm);
	}
	for (size_t i = 0; i < part->members.count && !part->has_parts; i++)
		part->has_parts = leads_on(outline, part, part->members.at[i]);
}

static int compare_names(const struct outline *outline, const struct node *a, const struct node *b)
{
	const struct names *names = &outline->pieces->selection->names;
	int order = COMPARE(a->kind, b->kind);

	for (u32 i = a->first_key; !order && i < end_of_values(a); i++)
		order = key_infos[key_of(outline, a, i)].numeric ?
				COMPARE(a->values[i], b->values[i]) :
				strcmp(names_text(names, a->values[i]),
				       names_text(names, b->values[i]));
	return order;
}

static int compare_parts(const void *left, const void *right, void *context)
{
	const struct outline *outline = context;
	const struct node *a = left, *b = right;
	int order = 0;

	if (outline->options->order == ORDER_CPU)
		order = COMPARE(b->measure.weight.cpu_ns, a->measure.weight.cpu_ns);
	/* To the digit that is shown, so that rows which look alike stay in the order of time. */
	else if (outline->options->order == ORDER_PARALLELISM)
		order = COMPARE((u64)(a->measure.parallelism * 10 + 0.5),
				(u64)(b->measure.parallelism * 10 + 0.5));
	else if (outline->options->order == ORDER_NAME)
		order = compare_names(outline, a, b);
	order = order ?: weight_compare(b->measure.weight, a->measure.weight);
	return order ?: weight_compare(a->self, b->self) ?: compare_names(outline, a, b);
}

static u64 idle_ns(const struct outline *outline)
{
	const struct outline_options *options = outline->options;
	const struct selection *selection = outline->pieces->selection;

	if (options->place == OUTLINE_ALL_SCOPES || options->search || options->focus)
		return 0;
	return selection_idle_ns(selection, selection_scope(selection, options->place));
}

void outline_split(struct outline *outline, u32 index)
{
	struct splitter splitter = { .outline = outline,
				     .names = &outline->pieces->selection->names,
				     .whole = outline->nodes.at[index] };
	struct node *whole = &splitter.whole;

	if (whole->first_part)
		return;
	splitter.blank = blank_part(outline, whole);
	whole->first_part = outline->nodes.count;
	vec_for_each(member, &whole->members) {
		if (splitter.blank.kind == NODE_SCOPE)
			split_by_scope(&splitter, *member);
		else if (splitter.blank.kind == NODE_KEYS)
			split_by_keys(&splitter, *member);
		else
			split_by_call(&splitter, *member);
	}
	if (whole->kind == NODE_ROOT && idle_ns(outline))
		*vec_push(&outline->nodes) =
			(struct node){ .kind = NODE_IDLE,
				       .place = whole->place,
				       .values = { NAME_IDLE },
				       .measure.weight.wall_ns = idle_ns(outline) };
	whole->nr_parts = outline->nodes.count - whole->first_part;
	for (size_t i = whole->first_part; i < outline->nodes.count; i++)
		finish_part(outline, &outline->nodes.at[i], whole->id);
	qsort_r(outline->nodes.at + whole->first_part, whole->nr_parts, sizeof(struct node),
		compare_parts, outline);
	vec_deinit(&whole->members);
	outline->nodes.at[index] = *whole;
	interner_deinit(&splitter.labels);
	vec_deinit(&splitter.counted);
}

static bool is_wanted(struct outline *outline, const struct stack_time *piece, bool deep)
{
	const struct outline_options *options = outline->options;
	const struct pieces *pieces = outline->pieces;

	if (options->place != OUTLINE_ALL_SCOPES &&
	    options->place != pieces->contexts.at[piece->context].place)
		return false;
	if (options->focus && !outline->focus[piece->stack])
		return false;
	if (!options->search)
		return true;
	return deep ? search_finds_stack(&outline->search, piece) :
		      search_finds_row(&outline->search, piece, piece_own_stack(pieces, piece));
}

static void fill_root(struct outline *outline, struct node *root, bool deep)
{
	for (u32 i = 0; i < outline->pieces->times.count; i++) {
		if (!is_wanted(outline, piece_at(outline, i), deep))
			continue;
		*vec_push(&root->members) = (struct member){ i, 0 };
		weight_add(&root->measure.weight, piece_at(outline, i)->weight);
	}
}

/* A stack comes after its caller. */
static u32 *find_function(struct names *names, const char *function)
{
	const struct recording *rec = names->rec;
	u32 name = interner_add_text(&names->texts, function);
	u32 *outermost = xcalloc_array(rec->stacks.count, sizeof(u32));

	for (u32 at = 1; at < rec->stacks.count; at++) {
		outermost[at] = outermost[rec->stacks.at[at].caller];
		if (!outermost[at] && key_frame_value(names, KEY_SYM, at) == name)
			outermost[at] = at;
	}
	return outermost;
}

void outline_init(struct outline *outline, const struct pieces *pieces,
		  const struct outline_options *options)
{
	struct selection *selection = pieces->selection;
	bool deep = options->children || options->focus;
	struct node root = { .kind = NODE_ROOT, .place = options->place };

	*outline = (struct outline){ .pieces = pieces,
				     .options = options,
				     .search = { .pieces = pieces, .text = options->search } };
	if (options->focus)
		outline->focus = find_function(&selection->names, options->focus);
	fill_root(outline, &root, deep);
	/* Where no row has the text, the stacks are searched. */
	if (options->search && !deep && !root.members.count)
		fill_root(outline, &root, true);
	root.measure.weight.wall_ns += idle_ns(outline);
	if (root.place != OUTLINE_ALL_SCOPES)
		root.measure = measure_in(selection->rec, selection_scope(selection, root.place),
					  root.measure.weight);
	*vec_push(&outline->nodes) = root;
}

void outline_deinit(struct outline *outline)
{
	vec_for_each(node, &outline->nodes)
		vec_deinit(&node->members);
	vec_deinit(&outline->nodes);
	search_deinit(&outline->search);
	free(outline->focus);
}

const char *outline_function(const struct outline *outline, const struct node *node)
{
	if (node->kind != NODE_KEYS && node->kind != NODE_CALL)
		return NULL;
	for (u32 i = node->first_key; i < end_of_values(node); i++)
		if (key_of(outline, node, i) == KEY_SYM && node->values[i] != NAME_UNSAMPLED &&
		    node->values[i] != NAME_LOST)
			return names_text(&outline->pieces->selection->names, node->values[i]);
	return NULL;
}
