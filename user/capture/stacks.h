/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a sample's addresses into a named stack in the recording. */
#ifndef WPLAT_CAPTURE_STACKS_H
#define WPLAT_CAPTURE_STACKS_H

#include <wplat/uapi.h>

#include "store/writer.h"
#include "symbols/kernel.h"
#include "symbols/spaces.h"

struct stacks {
	struct writer *writer;
	const struct kernel_source *past; /* NULL if the samples are from this boot */
	bool kernel_loaded;
	struct kernel_symbols kernel;
	struct map modules; /* from a file's serial number, or a kernel owner, to its ids */
	struct map markers;
	u32_vec frames;
};

void stacks_init(struct stacks *stacks, struct writer *writer, const struct kernel_source *past);
void stacks_deinit(struct stacks *stacks);
u32 stacks_intern(struct stacks *stacks, const struct wplat_record_sample *sample,
		  const struct space *space);

#endif
