/* SPDX-License-Identifier: GPL-2.0-only */
/* See arch.h. */
#ifndef WPLAT_COMPAT_ARCH_X86_H
#define WPLAT_COMPAT_ARCH_X86_H

#include <asm/unwind.h>

#define WPLAT_ARCH_NR_REGS 17
#define WPLAT_ARCH_PTHREAD_BYTES 0
#define WPLAT_ARCH_OLD_NR(number) (number)

static inline bool wplat_arch_user_is_64bit(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

static inline void wplat_arch_user_regs(const struct pt_regs *regs, u64 *out)
{
	const u64 values[WPLAT_ARCH_NR_REGS] = {
		regs->ax,  regs->dx,  regs->cx,	 regs->bx,  regs->si,  regs->di,
		regs->bp,  regs->sp,  regs->r8,	 regs->r9,  regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15, regs->ip,
	};

	memcpy(out, values, sizeof(values));
}

/* The thread pointer, as of the last switch or system call that saved it. */
static inline unsigned long wplat_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

static inline unsigned long wplat_arch_goroutine(const struct pt_regs *regs)
{
	return regs->r14;
}

static inline u64 wplat_arch_user_return_address(u64 saved)
{
	return saved;
}

static inline bool wplat_arch_read_user(void *to, unsigned long from, unsigned long bytes)
{
	return !copy_from_user_nmi(to, (const void __user *)from, bytes);
}

static inline unsigned int wplat_arch_kernel_stack(struct pt_regs *regs, u64 *out, unsigned int max)
{
	struct unwind_state state;
	unsigned int count = 0;

	if (regs)
		out[count++] = regs->ip;
	for (unwind_start(&state, current, regs, NULL); count < max && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		/* Given partial registers, as for a software event, it starts at regs->ip itself. */
		if (!regs || count > 1 || address != regs->ip)
			out[count++] = address;
	}
	return count;
}

/* A 64-bit program can make one too, with int 0x80. */
static inline bool wplat_arch_syscall_is_compat(struct task_struct *task)
{
	return task_thread_info(task)->status & TS_COMPAT;
}

static inline unsigned int wplat_arch_first_argument(struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	return wplat_arch_syscall_is_compat(task) ? regs->bx : regs->di;
}

static inline unsigned long wplat_arch_fault_address(void)
{
	return read_cr2();
}

#endif
