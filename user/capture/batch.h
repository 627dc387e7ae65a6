/* SPDX-License-Identifier: GPL-2.0-only */
/* What an engine hands to the recorder: the module's records and a few more, in time order. */
#ifndef WPLAT_CAPTURE_BATCH_H
#define WPLAT_CAPTURE_BATCH_H

#include <wplat/uapi.h>

#include "store/format.h"
#include "symbols/spaces.h"

enum {
	RECORD_MAP = 0x100,
	RECORD_SPACE_FORK,
	RECORD_SPACE_DROP,
	RECORD_LOSS,
	RECORD_INFO, /* a bare header, then a key and a value, each with a NUL */
	RECORD_TURN,
};

struct record_map {
	struct wplat_record header;
	u32 pid;
	struct mapping mapping; /* with a reference to its file */
};

struct record_space {
	struct wplat_record header;
	u32 pid;
	u32 parent_pid;
};

struct record_loss {
	struct wplat_record header;
	enum loss_cause cause;
	u64 count; /* more than before */
};

/* Right after a checkpoint: the file ends there, and the next one begins. */
struct record_turn {
	struct wplat_record header;
	struct writer *writer;
};

/* Returns a zeroed record of @size bytes with its header set. It moves when another is added. */
static inline void *batch_add(byte_vec *batch, u16 type, u64 time, size_t size)
{
	size_t padded = roundup(size, 8);
	struct wplat_record *record = memset(vec_extend(batch, padded), 0, padded);

	*record = (struct wplat_record){ .size = padded, .type = type, .time = time };
	return record;
}

static inline void batch_add_loss(byte_vec *batch, enum loss_cause cause, u64 count)
{
	struct record_loss *loss = batch_add(batch, RECORD_LOSS, 0, sizeof(*loss));

	loss->cause = cause;
	loss->count = count;
}

static inline void checkpoint_read_losses(const struct wplat_record *record,
					  u64 losses[NR_LOSS_CAUSES])
{
	size_t count = (record->size - sizeof(struct wplat_record_checkpoint)) / sizeof(u64);

	memcpy(losses, record + 1, MIN(count, WPLAT_NR_LOSSES) * sizeof(u64));
}

#define batch_for_each(record, batch)                                       \
	for (const struct wplat_record *record = (const void *)(batch)->at; \
	     record && (const u8 *)record < (batch)->at + (batch)->count;   \
	     record = (const void *)((const u8 *)record + record->size))

#endif
