/* SPDX-License-Identifier: GPL-2.0-only */
/* Merges stacks into a tree whose nodes its user keeps. */
#ifndef WPLAT_ANALYSIS_MERGER_H
#define WPLAT_ANALYSIS_MERGER_H

#include "analysis/names.h"

/* To start, set the first three and zero the rest. Node 0 is never a child. */
struct merger {
	struct names *names;
	/* The innermost frames of two stacks become one node if they have one parent and one look. */
	u32 (*look_of)(struct merger *merger, u32 stack);
	/* Returns the new node's number. @stack is the first that leads there, or 0. */
	u32 (*add_node)(struct merger *merger, u32 parent, u32 look, u32 stack);
	struct map children;
	struct stack_memo *memos;
	u32_vec unmerged;
};

/* A child that is no frame. */
u32 merger_child(struct merger *merger, u32 parent, u32 look);
/* Returns the node where @stack ends, under @root, which is not 0. */
u32 merger_add_stack(struct merger *merger, u32 root, u32 stack);
/* It can be used again, and has then forgotten every node. */
void merger_deinit(struct merger *merger);

#endif
