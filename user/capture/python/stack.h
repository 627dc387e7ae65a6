/* SPDX-License-Identifier: GPL-2.0-only */
/* The Python frames at the end of a sample, a wait or a sleeper's record. */
#ifndef WPLAT_CAPTURE_PYTHON_STACK_H
#define WPLAT_CAPTURE_PYTHON_STACK_H

#include <wplat/python.h>

#include "capture/base/batch.h"

/* A frame's flags, for what only the tool's own reading leaves open. */
#define PYTHON_FRAME_GAP (1U << 31) /* it stands for any number of callers that are not known */
#define PYTHON_FRAME_NO_LINE (1U << 30)
#define PYTHON_FRAME_NONE (1U << 29) /* an entry for a loop that has yet to start, or is done */

/* The sample that @record is or ends in, or NULL. */
static inline const struct wplat_record_sample *record_sample(const struct wplat_record *record)
{
	if (record->type == WPLAT_RECORD_WAIT)
		return &((const struct wplat_record_wait *)record)->sample;
	if (record->type == RECORD_SLEEPER)
		return &((const struct record_sleeper *)record)->sample;
	return record->type == WPLAT_RECORD_SAMPLE ? (const void *)record : NULL;
}

/* NULL if it has none. The frames follow it. */
static inline const struct wplat_python_stack *record_python_stack(
	const struct wplat_record *record, const struct wplat_record_sample *sample)
{
	const char *start = (const char *)record, *at;
	const struct wplat_python_stack *stack;
	size_t offset;

	if (!(sample->header.flags & WPLAT_SAMPLE_PYTHON))
		return NULL;
	at = (const char *)(sample_addresses(sample) + sample->nr_kernel + sample->nr_user +
			    sample->nr_regs + howmany(sample->stack_bytes, sizeof(u64)));
	if (sample->header.flags & WPLAT_SAMPLE_CALL) {
		int names =
			(record->type != WPLAT_RECORD_SAMPLE) + (record->type == RECORD_SLEEPER);

		for (at += sizeof(struct wplat_call); names-- && at < start + record->size;)
			at += strnlen(at, start + record->size - at) + 1;
	}
	offset = roundup(at - start, 8);
	stack = (const void *)(start + offset);
	offset += sizeof(*stack);
	if (offset > record->size || !stack->nr_frames ||
	    stack->nr_frames > (record->size - offset) / sizeof(struct wplat_python_frame))
		return NULL;
	return stack;
}

#endif
