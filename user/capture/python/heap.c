// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/uio.h>

#include "capture/python/heap.h"

#define MAX_PAGES 128UL
#define UNREADABLE 1

static int fetch_remote(struct heap *heap, u64 page, u8 *to)
{
	ssize_t got = process_vm_readv((pid_t)heap->tid, &(struct iovec){ to, HEAP_PAGE_BYTES }, 1,
				       &(struct iovec){ (void *)page, HEAP_PAGE_BYTES }, 1, 0);

	return got == HEAP_PAGE_BYTES ? 0 : got < 0 ? errno : EFAULT;
}

void heap_refresh(struct heap *heap)
{
	if (heap->page_of.count)
		map_clear(&heap->page_of);
	heap->pages.count = 0;
}

const u8 *heap_page(struct heap *heap, u64 address)
{
	u64 page = address & -(u64)HEAP_PAGE_BYTES, index = map_get(&heap->page_of, page);
	int error;

	if (index)
		return index == UNREADABLE ? NULL : heap->pages.at + (index - 2) * HEAP_PAGE_BYTES;
	if (heap->gone || heap->refused || !heap->fetches_left)
		return NULL;
	heap->fetches_left--;
	if (heap->page_of.count == MAX_PAGES)
		heap_refresh(heap);
	error = heap->fetch(heap, page,
			    vec_reserve(&heap->pages, HEAP_PAGE_BYTES) + heap->pages.count);
	heap->gone = error == ESRCH;
	heap->refused = error == EPERM || error == ENOSYS;
	map_set(&heap->page_of, page, error ? UNREADABLE : heap->pages.count / HEAP_PAGE_BYTES + 2);
	return error ? NULL : vec_extend(&heap->pages, HEAP_PAGE_BYTES);
}

static bool read_bytes(void *context, void *to, __u64 from, __u32 bytes)
{
	while (bytes) {
		u32 offset = from % HEAP_PAGE_BYTES, part = MIN(bytes, HEAP_PAGE_BYTES - offset);
		const u8 *page = heap_page(context, from);

		if (!page)
			return false;
		to = mempcpy(to, page + offset, part);
		from += part;
		bytes -= part;
	}
	return true;
}

void heap_init(struct heap *heap, const struct wplat_python *layout, u64 text)
{
	*heap = (struct heap){
		.process = { &heap->layout, text, read_bytes, heap },
		.layout = *layout,
		.fetch = fetch_remote,
	};
}

void heap_trim(struct heap *heap)
{
	if (heap->pages.capacity > MAX_PAGES * HEAP_PAGE_BYTES / 2)
		heap_deinit(heap);
}

void heap_deinit(struct heap *heap)
{
	map_deinit(&heap->page_of);
	vec_deinit(&heap->pages);
}
