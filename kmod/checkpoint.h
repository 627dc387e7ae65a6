/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands the totals to read(), one balanced epoch at a time. */
#ifndef WPLAT_KMOD_CHECKPOINT_H
#define WPLAT_KMOD_CHECKPOINT_H

#include <linux/types.h>

struct wplat_recording;

ssize_t wplat_checkpoint_read(struct wplat_recording *rec, char __user *buffer, size_t size);

#endif
