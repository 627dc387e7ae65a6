/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the interrupted thread was. */
#ifndef WPLAT_KMOD_STACK_H
#define WPLAT_KMOD_STACK_H

#include <linux/ptrace.h>
#include <wplat/uapi.h>

struct wplat_cpu;

/* What one sample will take, worked out before any of it is written. */
struct wplat_stack_plan {
	struct pt_regs *kernel;
	struct pt_regs *user; /* NULL if that half is left out */
	unsigned int max_kernel;
	unsigned int max_user;
	unsigned int nr_regs;
	unsigned long stack_bytes;
	bool two_stacks; /* the frame pointers may lead to one that is not copied */
	bool top_known;	 /* the copy ends at the stack's top, so an absent page is only a hole */
};

/*
 * Both are safe in an NMI. The first returns the most bytes that the second will write. With
 * WPLAT_F_KERNEL_STACK, @regs may be NULL for the caller's own stack.
 */
size_t wplat_stack_plan(struct wplat_stack_plan *plan, struct pt_regs *regs,
			const struct wplat_cpu *cpu);
size_t wplat_stack_write(const struct wplat_stack_plan *plan, struct wplat_record_sample *sample,
			 u64 *out, u16 *flags);

#endif
