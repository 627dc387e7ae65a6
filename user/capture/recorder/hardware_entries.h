/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the code and the data of a branch or an access to memory, and writes each entry once. */
#ifndef WPLAT_CAPTURE_RECORDER_HARDWARE_ENTRIES_H
#define WPLAT_CAPTURE_RECORDER_HARDWARE_ENTRIES_H

#include "capture/base/hardware_record.h"
#include "capture/recorder/frames.h"
#include "symbols/variables.h"

/* All zeros has none. */
struct hardware_entries {
	struct interner written;
	struct variables variables;
	u32_vec frame_ids;
	/* For the next sample. A branch's stack is its target, called from its source. */
	u32 id;
	u32 stack;
};

void hardware_entries_take(struct hardware_entries *entries, struct frames *frames,
			   const struct spaces *spaces, const struct record_hardware *record);
void hardware_entries_deinit(struct hardware_entries *entries);

#endif
