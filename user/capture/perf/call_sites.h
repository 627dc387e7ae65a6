/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the system call from a kernel stack, since a sample's registers lack its number. */
#ifndef WPLAT_CAPTURE_PERF_CALL_SITES_H
#define WPLAT_CAPTURE_PERF_CALL_SITES_H

#include "capture/perf/records.h"
#include "symbols/table.h"

/* The table is left empty if the kernel hides its addresses. */
void call_sites_read(struct function_table *sites);
/* A call's number, WPLAT_SYSCALL_FAULT or WPLAT_SYSCALL_NONE. */
int call_sites_find(const struct function_table *sites, const struct perf_record *sample);

#endif
