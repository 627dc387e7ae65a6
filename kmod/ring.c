// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "ring.h"

#define RING_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

int wplat_ring_init(struct wplat_ring *ring, unsigned int nr_data_pages, int node)
{
	unsigned long span = wplat_ring_span(nr_data_pages);
	void *base;

	ring->pages = kvcalloc(span, sizeof(*ring->pages), RING_GFP);
	if (!ring->pages)
		return -ENOMEM;
	ring->nr_data_pages = nr_data_pages;
	for (unsigned int i = 0; i <= nr_data_pages; i++) {
		ring->pages[i] = alloc_pages_node(node, RING_GFP, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		if (i)
			ring->pages[nr_data_pages + i] = ring->pages[i];
	}
	base = vmap(ring->pages, span, VM_MAP, PAGE_KERNEL);
	if (!base)
		return -ENOMEM;
	ring->writer = (struct wplat_ring_end){
		.control = base,
		.data = base + PAGE_SIZE,
		.size = (u64)nr_data_pages << PAGE_SHIFT,
	};
	return 0;
}

/* Also undoes a failed or absent wplat_ring_init(). */
void wplat_ring_deinit(struct wplat_ring *ring)
{
	if (!ring->pages)
		return;
	vunmap(ring->writer.control);
	for (unsigned int i = 0; i <= ring->nr_data_pages && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);
	*ring = (struct wplat_ring){};
}

/* The reader can write all of it. The kernel reads back only the tail, and checks that. */
int wplat_ring_mmap(struct wplat_ring *ring, struct vm_area_struct *vma)
{
	int err = 0;

	if (!ring->pages)
		return -ENODEV;
	if (vma_pages(vma) != wplat_ring_span(ring->nr_data_pages) || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	wplat_compat_vm_flags_set(vma, VM_DONTCOPY | VM_DONTDUMP | VM_DONTEXPAND);
	for (unsigned long i = 0; !err && i < vma_pages(vma); i++)
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE, ring->pages[i]);
	return err;
}

/* Any CPU may ask. A reader that has scribbled on the indices only misleads itself. */
bool wplat_ring_wants_reader(const struct wplat_ring *ring)
{
	const struct wplat_ring_control *control = ring->writer.control;

	return control &&
	       READ_ONCE(control->head) - READ_ONCE(control->tail) >= ring->writer.size / 4;
}
