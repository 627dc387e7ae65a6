// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <linux/audit.h>
#include <pthread.h>

#include "capture/base/syscalls.h"

#if defined(__x86_64__)
#define TABLE_NATIVE AUDIT_ARCH_X86_64
#define TABLE_COMPAT AUDIT_ARCH_I386
#else
#define TABLE_NATIVE AUDIT_ARCH_AARCH64
#define TABLE_COMPAT AUDIT_ARCH_ARM
#endif

static pthread_once_t loaded = PTHREAD_ONCE_INIT;
static char *(*resolve_number)(u32 table, int number);
static int (*resolve_name)(u32 table, const char *name);

static void load(void)
{
	void *library = dlopen("libseccomp.so.2", RTLD_NOW);

	if (!library)
		return;
	resolve_number = dlsym(library, "seccomp_syscall_resolve_num_arch");
	resolve_name = dlsym(library, "seccomp_syscall_resolve_name_arch");
}

char *syscall_name(u32 number, bool compat)
{
	char *name = NULL;

	pthread_once(&loaded, load);
	if (resolve_number)
		name = resolve_number(compat ? TABLE_COMPAT : TABLE_NATIVE, (int)number);
	return name ?: xformat("syscall_%u", number);
}

int syscall_number(const char *name)
{
	int number;

	pthread_once(&loaded, load);
	number = resolve_name ? resolve_name(TABLE_NATIVE, name) : WPLAT_SYSCALL_NONE;
	return MAX(number, WPLAT_SYSCALL_NONE);
}
