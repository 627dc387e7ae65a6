/* SPDX-License-Identifier: GPL-2.0-only */
/* See arch.h. */
#ifndef WPLAT_COMPAT_ARCH_ARM64_H
#define WPLAT_COMPAT_ARCH_ARM64_H

#include <linux/compat.h>
#include <linux/stacktrace.h>

#define WPLAT_ARCH_NR_REGS 33
#define WPLAT_ARCH_PTHREAD_BYTES 4096
#define WPLAT_ARCH_OLD_NR(...) (-1)

static inline bool wplat_arch_user_is_64bit(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

static inline void wplat_arch_user_regs(const struct pt_regs *regs, u64 *out)
{
	memcpy(out, regs->regs, sizeof(regs->regs));
	out[31] = regs->sp;
	out[32] = regs->pc;
}

/* User space sets it with no system call, so only the register is up to date. */
static inline unsigned long wplat_arch_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

static inline unsigned long wplat_arch_goroutine(const struct pt_regs *regs)
{
	return regs->regs[28];
}

/* Pointer authentication keeps its code in the bits that no user address has. */
static inline u64 wplat_arch_user_return_address(u64 saved)
{
	return saved & (TASK_SIZE_64 - 1);
}

/* Not copy_from_user_nofault(): on early 6.1 its hardening takes a lock if @to is in a ring. */
static inline bool wplat_arch_read_user(void *to, unsigned long from, unsigned long bytes)
{
	const void __user *source = (const void __user *)from;

	if (!access_ok(source, bytes))
		return false;
	pagefault_disable();
	bytes = raw_copy_from_user(to, source, bytes);
	pagefault_enable();
	return !bytes;
}

/*
 * The only exported unwinder starts here, and comes to the interrupted address by way of the
 * exception's frames. Those take up room, so a deep stack needs a second pass that skips them.
 */
static inline unsigned int wplat_arch_kernel_stack(struct pt_regs *regs, u64 *out, unsigned int max)
{
	unsigned long *entries = (unsigned long *)out;
	unsigned int count = stack_trace_save(entries, max, 0), first = 0;

	if (!regs)
		return count;
	while (first < count && entries[first] != regs->pc)
		first++;
	if (first == count) {
		out[0] = regs->pc;
		return 1;
	}
	if (count == max)
		return stack_trace_save(entries, max, first);
	memmove(entries, entries + first, (count - first) * sizeof(*entries));
	return count - first;
}

static inline bool wplat_arch_syscall_is_compat(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

static inline unsigned int wplat_arch_first_argument(struct task_struct *task)
{
	return task_pt_regs(task)->orig_x0;
}

static inline unsigned long wplat_arch_fault_address(void)
{
	unsigned long address = read_sysreg(far_el1);

	return untagged_addr(address);
}

#endif
