/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Differences between architectures. Each one defines these, and all are safe in an NMI:
 *
 * wplat_arch_user_is_64bit()
 * wplat_arch_user_regs()		WPLAT_ARCH_NR_REGS of them, in the order of their DWARF numbers
 * wplat_arch_thread_pointer()		of the current thread
 * WPLAT_ARCH_PTHREAD_BYTES		how far below that its pthread_self() can be
 * wplat_arch_goroutine()		the register in which Go keeps its running goroutine
 * wplat_arch_user_return_address()	the address in a word that a frame has saved
 * wplat_arch_read_user()		takes no fault, and returns whether it could
 * wplat_arch_kernel_stack()		the interrupted address, if there are regs, and the callers
 * wplat_arch_syscall_is_compat()	whether the task's system call is from the 32-bit table
 * wplat_arch_first_argument()		of that call, cut to the size of a descriptor
 * wplat_arch_fault_address()		of this CPU's latest page fault
 * WPLAT_ARCH_OLD_NR()			of a call that newer architectures do without
 */
#ifndef WPLAT_COMPAT_ARCH_H
#define WPLAT_COMPAT_ARCH_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#if defined(CONFIG_X86_64)
#include "arch_x86.h"
#elif defined(CONFIG_ARM64)
#include "arch_arm64.h"
#else
#error "wplat supports x86-64 and arm64"
#endif

/* Picks a system call's number in this architecture's 32-bit table. */
#define WPLAT_ARCH_COMPAT_NR(i386, arm) (IS_ENABLED(CONFIG_X86_64) ? (i386) : (arm))

#endif
