/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands the totals to read(), one balanced epoch at a time. */
#ifndef WPLAT_KMOD_CHECKPOINT_H
#define WPLAT_KMOD_CHECKPOINT_H

#include <linux/types.h>

struct wplat_recording;

/* Where the reader has got to. The recording's mutex covers it. */
struct wplat_checkpoint {
	unsigned int stage;
	u32 index;
	bool final;
};

ssize_t wplat_checkpoint_read(struct wplat_recording *rec, char __user *buffer, size_t size);

#endif
