/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of system calls, from libseccomp's tables, and their arguments. */
#ifndef WPLAT_CAPTURE_BASE_SYSCALLS_H
#define WPLAT_CAPTURE_BASE_SYSCALLS_H

#include <wplat/uapi.h>

#include "symbols/arch.h"

#define SYSCALL_NR_ARGS 6

/* The registers that hold the arguments, by their DWARF numbers. */
#if defined(__x86_64__)
#define SYSCALL_ARG_REGS          \
	{                         \
		5, 4, 1, 10, 8, 9 \
	}
#else
#define SYSCALL_ARG_REGS         \
	{                        \
		0, 1, 2, 3, 4, 5 \
	}
#endif

/* "syscall_NUMBER" for one that has no name. The caller frees it. */
char *syscall_name(u32 number, bool compat);
/* In the machine's own table. WPLAT_SYSCALL_NONE if there is none of that name. */
int syscall_number(const char *name);

/* @regs are as in a sample. */
static inline u64 syscall_arg(const u64 *regs, unsigned int index)
{
	static const u8 numbers[SYSCALL_NR_ARGS] = SYSCALL_ARG_REGS;

	return regs[numbers[index]];
}

#endif
