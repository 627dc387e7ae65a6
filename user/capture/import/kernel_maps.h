/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a perf.data says that the kernel, its modules and its BPF programs lay. */
#ifndef WPLAT_CAPTURE_IMPORT_KERNEL_MAPS_H
#define WPLAT_CAPTURE_IMPORT_KERNEL_MAPS_H

#include "capture/import/perf_file.h"
#include "symbols/kernel.h"

/* These stand for code that is no part of the recorded kernel or its processes. */
#define ADDRESS_OF_GUEST 1
#define ADDRESS_OF_HYPERVISOR 2

/* Whether the record is one of those that say so. */
bool kernel_maps_has(const struct perf_record *record);
void kernel_maps_take(struct kernel_source *kernel, const struct perf_record *record);
/* Call it after the last record. */
void kernel_maps_finish(struct kernel_source *kernel, struct perf_file *file);
void kernel_maps_deinit(struct kernel_source *kernel);

#endif
