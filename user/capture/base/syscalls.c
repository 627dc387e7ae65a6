// SPDX-License-Identifier: GPL-2.0-only
#include <seccomp.h>

#include "capture/base/syscalls.h"

#if defined(__x86_64__)
#define TABLE_COMPAT SCMP_ARCH_X86
#else
#define TABLE_COMPAT SCMP_ARCH_ARM
#endif

char *syscall_name(u32 number, bool compat)
{
	u32 table = compat ? TABLE_COMPAT : SCMP_ARCH_NATIVE;

	return seccomp_syscall_resolve_num_arch(table, (int)number) ?:
								      xformat("syscall_%u", number);
}

int syscall_number(const char *name)
{
	int number = seccomp_syscall_resolve_name(name);

	return MAX(number, WPLAT_SYSCALL_NONE);
}
