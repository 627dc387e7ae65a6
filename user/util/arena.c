// SPDX-License-Identifier: GPL-2.0-only
#include "util/arena.h"

#define FIRST_BLOCK (16U << 10)

/* The latest block. */
struct arena {
	struct arena *earlier;
	size_t size; /* this and the next count from the start of the block */
	size_t used;
};

static struct arena *block_create(struct arena *earlier, size_t needed)
{
	size_t size = MAX(earlier ? MIN(2 * earlier->size, HUGE_PAGE) : FIRST_BLOCK,
			  sizeof(struct arena) + needed);
	struct arena *block = size == HUGE_PAGE ? aligned_alloc(HUGE_PAGE, size) : NULL;

	if (block)
		advise_huge_pages(block, size);
	else
		block = xcalloc_array(size, 1);
	*block = (struct arena){ earlier, size, sizeof(*block) };
	return block;
}

void *arena_alloc(struct arena **arena, size_t size)
{
	size = roundup(size, sizeof(u64));
	if (!*arena || size > (*arena)->size - (*arena)->used)
		*arena = block_create(*arena, size);
	(*arena)->used += size;
	return (char *)*arena + (*arena)->used - size;
}

void arena_destroy(struct arena *arena)
{
	for (struct arena *earlier; arena; arena = earlier) {
		earlier = arena->earlier;
		free(arena);
	}
}
