// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/call_paths.h"

static u32 look_by_line(struct merger *merger, u32 stack)
{
	return merger->names->rec->stacks.at[stack].frame;
}

static const struct frame *frame_of(struct merger *merger, u32 stack)
{
	return &merger->names->rec->frames.at[look_by_line(merger, stack)];
}

static u32 label_with(u32 name, const struct frame *frame)
{
	return name << 1 | (frame->flags & FRAME_INLINED ? LABEL_INLINED : 0);
}

static u32 look_by_function(struct merger *merger, u32 stack)
{
	return label_with(frame_of(merger, stack)->symbol, frame_of(merger, stack));
}

/* With no @stack, the look is the complement of the name that stands in for one. */
static u32 add_node(struct merger *merger, u32 parent, u32 look, u32 stack)
{
	struct call_paths *paths = container_of(merger, struct call_paths, merger);
	const struct frame *frame = frame_of(merger, stack);
	struct call_path node = {
		.parent = parent,
		.next_sibling = paths->nodes.at[parent].first_child,
		.context = paths->nodes.at[parent].context,
		.stack = stack,
		.label = label_with(stack ? names_symbol(merger->names, frame->symbol) : ~look,
				    frame),
	};

	paths->nodes.at[parent].first_child = paths->nodes.count;
	*vec_push(&paths->nodes) = node;
	return paths->nodes.count - 1;
}

void call_paths_init(struct call_paths *paths, struct names *names, bool by_line)
{
	*paths = (struct call_paths){ .merger = { .names = names,
						  .look_of =
							  by_line ? look_by_line : look_by_function,
						  .add_node = add_node } };
	*vec_push(&paths->nodes) = (struct call_path){};
}

static u32 root_of(struct call_paths *paths, u32 context)
{
	if (!*vec_slot(&paths->roots, context)) {
		paths->roots.at[context] = paths->nodes.count;
		*vec_push(&paths->nodes) = (struct call_path){ .context = context };
	}
	return paths->roots.at[context];
}

void call_paths_add(struct call_paths *paths, u32 context, const struct slice *slice)
{
	u32 root = root_of(paths, context);
	u32 node = slice->stack ? merger_add_stack(&paths->merger, root, slice->stack) :
				  merger_child(&paths->merger, root, ~names_no_stack(slice));

	weight_add(&paths->nodes.at[node].self, slice->weight);
}

void call_paths_deinit(struct call_paths *paths)
{
	merger_deinit(&paths->merger);
	vec_deinit(&paths->nodes);
	vec_deinit(&paths->roots);
}
