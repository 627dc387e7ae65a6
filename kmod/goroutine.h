/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounds of Go's stacks, which lie in its heap. */
#ifndef WPLAT_KMOD_GOROUTINE_H
#define WPLAT_KMOD_GOROUTINE_H

#include <linux/ptrace.h>

/*
 * The bytes from the user stack pointer to the top of the Go stack that it is in, or ULONG_MAX if
 * it is in none. Safe in an NMI.
 */
unsigned long wplat_goroutine_stack_span(struct pt_regs *user);
/* Whether the runtime has left a goroutine's stack for its thread's. Safe in an NMI. */
bool wplat_goroutine_on_system_stack(struct pt_regs *user);
/* Of the goroutine at @address, or 0 if that cannot be read. */
u64 wplat_goroutine_stack_top(unsigned long address);

#endif
