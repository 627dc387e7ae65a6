/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The index logic of a ring with one writer and one reader, shared by the module, the tool and
 * the tests. The data is mapped twice over, so a record is contiguous wherever it starts.
 */
#ifndef WPLAT_RING_H
#define WPLAT_RING_H

#include <wplat/port.h>
#include <wplat/uapi.h>

/* One end of a ring. Each end keeps its own position and only publishes a copy. */
struct wplat_ring_end {
	struct wplat_ring_control *control;
	char *data;
	__u64 size; /* a power of two */
	__u64 position;
};

static inline void *wplat_ring_cursor(const struct wplat_ring_end *end)
{
	return end->data + (end->position & (end->size - 1));
}

/* Bytes that may be written at the cursor. A tail that makes no sense reads as a full ring. */
static inline __u64 wplat_ring_room(const struct wplat_ring_end *writer)
{
	/* Pairs with wplat_ring_consume(): the reader is done with all before the tail. */
	__u64 used = writer->position - wplat_acquire(&writer->control->tail);

	return used < writer->size ? writer->size - used : 0;
}

static inline void wplat_ring_publish(struct wplat_ring_end *writer, __u32 bytes)
{
	writer->position += bytes;
	/* Pairs with wplat_ring_peek(). */
	wplat_release(&writer->control->head, writer->position);
}

/* The oldest unread record, or NULL. */
static inline const struct wplat_record *wplat_ring_peek(const struct wplat_ring_end *reader)
{
	if (wplat_acquire(&reader->control->head) == reader->position)
		return NULL;
	return wplat_ring_cursor(reader);
}

static inline void wplat_ring_consume(struct wplat_ring_end *reader, __u32 bytes)
{
	reader->position += bytes;
	wplat_release(&reader->control->tail, reader->position);
}

#endif
