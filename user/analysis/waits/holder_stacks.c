// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/holder_stacks.h"

static u32 first_alike(struct holder_stacks *stacks, u32 stack)
{
	struct names *names = &stacks->selection->names;
	u32 first = map_get(&stacks->first_alike, stack), look;
	u32_vec functions = {};
	bool added;

	if (first || !stack)
		return first;
	for (u32 at = stack; at; at = names->rec->stacks.at[at].caller)
		*vec_push(&functions) = key_frame_value(names, KEY_SYM, at);
	look = interner_add(&stacks->looks, functions.at, functions.count * sizeof(u32), &added);
	vec_deinit(&functions);
	if (added)
		*vec_push(&stacks->stack_of_look) = stack;
	map_set(&stacks->first_alike, stack, stacks->stack_of_look.at[look]);
	return stacks->stack_of_look.at[look];
}

/* A program's own lock is not held by the kernel's code, which would only split the rows. */
static u32 user_part(const struct recording *rec, u32 stack)
{
	for (u32 at = stack; at; at = rec->stacks.at[at].caller) {
		u32 symbol = rec->frames.at[rec->stacks.at[at].frame].symbol;

		if (!(rec->dsos.at[rec->symbols.at[symbol].dso].flags & DSO_KERNEL))
			return at;
	}
	return stack;
}

static void add_activity(const struct activity *activity, void *context)
{
	struct holder_stacks *stacks = context;
	struct names *names = &stacks->selection->names;
	struct holder_stack like = {
		.row = stacks->row,
		.comm = names_string(names, activity->comm),
		.through = activity->through,
		.state = activity->state,
		.syscall = names_string(names, activity->wait ? activity->wait->syscall : 0),
		.object = activity->wait ? activity->wait->object : 0,
		.stack = first_alike(stacks, stacks->in_kernel ?
						     activity->stack :
						     user_part(names->rec, activity->stack)),
	};
	bool added;
	u32 index;

	if (!activity->comm)
		return;
	index = interner_add(&stacks->index, &like,
			     offsetof(struct holder_stack, stack) + sizeof(like.stack), &added);
	if (added)
		*vec_push(&stacks->all) = like;
	stacks->all.at[index].ns += activity->hold.end - activity->hold.start;
}

void holder_stacks_add(struct holder_stacks *stacks, u32 row, const struct weighted_sample *part)
{
	stacks->row = row;
	stacks->in_kernel = wait_kind(stacks->selection->rec, part->wait) == OBJECT_KERNEL_LOCK;
	holders_for_each_activity(selection_holders(stacks->selection), part->wait,
				  part->time - part->weight.wall_ns, part->time, add_activity,
				  stacks);
}

static int compare_stacks(const void *left, const void *right)
{
	const struct holder_stack *a = left, *b = right;

	return COMPARE(a->row, b->row)	     ?:
		       COMPARE(b->ns, a->ns) ?:
		       memcmp(a, b, offsetof(struct holder_stack, stack) + sizeof(a->stack));
}

void holder_stacks_sort(struct holder_stacks *stacks)
{
	vec_sort(&stacks->all, compare_stacks);
}

void holder_stacks_deinit(struct holder_stacks *stacks)
{
	vec_deinit(&stacks->all);
	interner_deinit(&stacks->index);
	map_deinit(&stacks->first_alike);
	interner_deinit(&stacks->looks);
	vec_deinit(&stacks->stack_of_look);
}
