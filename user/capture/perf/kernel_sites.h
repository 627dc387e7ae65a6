/* SPDX-License-Identifier: GPL-2.0-only */
/* What a kernel stack tells that a sample lacks: the system call, and the cause of a wake-up. */
#ifndef WPLAT_CAPTURE_PERF_KERNEL_SITES_H
#define WPLAT_CAPTURE_PERF_KERNEL_SITES_H

#include "capture/perf/records.h"
#include "symbols/kernel.h"

enum kernel_mark {
	MARK_IOWAIT = 1 << 0,
	MARK_TIMER = 1 << 1,
	MARK_LOOPBACK = 1 << 2,	      /* the delivery of a packet that this machine sent */
	MARK_INLINE_SOFTIRQ = 1 << 3, /* a task runs the softirqs that it has raised */
	MARK_INTERRUPT_ENTRY = 1 << 4,
};

/* All zeros knows of none. */
struct kernel_sites {
	struct function_table calls;
	struct function_table marks;
};

/* Returns false if the kernel hides its addresses. @past is NULL for the running one. */
bool kernel_sites_read(struct kernel_sites *sites, const struct kernel_source *past);
/* A call's number, WPLAT_SYSCALL_FAULT or WPLAT_SYSCALL_NONE. */
int kernel_sites_call(const struct kernel_sites *sites, const struct perf_record *sample);
/* Those of the innermost frames, up to the entry of an interrupt if there is one. */
u32 kernel_sites_marks(const struct kernel_sites *sites, const struct perf_record *sample);
void kernel_sites_deinit(struct kernel_sites *sites);

#endif
