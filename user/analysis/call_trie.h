/* SPDX-License-Identifier: GPL-2.0-only */
/* Every call path by name, under its command, with the lightest merged away. */
#ifndef WPLAT_ANALYSIS_CALL_TRIE_H
#define WPLAT_ANALYSIS_CALL_TRIE_H

#include "analysis/flame.h"

struct trie_node {
	u32 parent;
	u32 name;
	enum flame_kind kind;
	u64 ns; /* its own; once trimmed, with its descendants */
};

/* Node 0 is the root, and a parent comes first. */
struct call_trie {
	struct merger merger;
	VEC(struct trie_node) nodes;
};

void call_trie_init(struct call_trie *trie, struct names *names);
/* Returns the node where the slice's stack ends. */
u32 call_trie_add(struct call_trie *trie, const struct slice *slice);
/*
 * Keeps about the @most heaviest nodes, in the order of a walk by name. Returns the new number of
 * each old node, for the caller to free. Nothing can be added afterwards.
 */
u32 *call_trie_trim(struct call_trie *trie, size_t most);
void call_trie_deinit(struct call_trie *trie);

#endif
