/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's ring: its memory, and its mapping into the reader. */
#ifndef WPLAT_KMOD_RING_H
#define WPLAT_KMOD_RING_H

#include <linux/mm_types.h>
#include <wplat/ring.h>

struct wplat_ring {
	struct wplat_ring_end writer; /* size is 0 for a CPU with no ring */
	struct page **pages;	      /* the control page, then the data pages twice */
	unsigned int nr_data_pages;
};

int wplat_ring_init(struct wplat_ring *ring, unsigned int nr_data_pages, int node);
void wplat_ring_deinit(struct wplat_ring *ring);
int wplat_ring_mmap(struct wplat_ring *ring, struct vm_area_struct *vma);
bool wplat_ring_wants_reader(const struct wplat_ring *ring);

static inline unsigned long wplat_ring_span(unsigned int nr_data_pages)
{
	return 1 + 2UL * nr_data_pages;
}

#endif
