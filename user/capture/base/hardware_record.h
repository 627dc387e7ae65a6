/* SPDX-License-Identifier: GPL-2.0-only */
/* A batch's record of the branch or the access to memory that its next sample stands for. */
#ifndef WPLAT_CAPTURE_BASE_HARDWARE_RECORD_H
#define WPLAT_CAPTURE_BASE_HARDWARE_RECORD_H

#include "capture/base/batch.h"
#include "store/hardware.h"

/* The names of the entry's object and owner follow it, each with a NUL. */
struct record_hardware {
	struct wplat_record header;
	enum hardware_kind kind;
	u32 pid;
	struct hardware_entry entry; /* with no strings or stacks yet */
};

static inline bool address_is_in_kernel(u64 address)
{
	return address >> 63;
}

#endif
