// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/merge.h"

static void sift_down(struct merge *merge, size_t index)
{
	struct merge_entry *heap = merge->heap.at, moving = heap[index];

	for (size_t child; (child = 2 * index + 1) < merge->heap.count; index = child) {
		child += child + 1 < merge->heap.count && heap[child + 1].time < heap[child].time;
		if (moving.time <= heap[child].time)
			break;
		heap[index] = heap[child];
	}
	heap[index] = moving;
}

void merge_drain(struct merge *merge, u64 horizon, void *context)
{
	u64 time;

	vec_for_each(source, &merge->sources)
		if ((*source)->peek(*source, &time) && time <= horizon)
			*vec_push(&merge->heap) = (struct merge_entry){ time, *source };
	for (size_t i = merge->heap.count / 2; i--;)
		sift_down(merge, i);
	while (merge->heap.count) {
		struct merge_entry *oldest = merge->heap.at;

		oldest->source->take(oldest->source, context);
		if (!oldest->source->peek(oldest->source, &oldest->time) || oldest->time > horizon)
			*oldest = merge->heap.at[--merge->heap.count];
		sift_down(merge, 0);
	}
}

void merge_deinit(struct merge *merge)
{
	vec_deinit(&merge->sources);
	vec_deinit(&merge->heap);
}
