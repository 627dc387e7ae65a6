/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the kernel's records in a perf.data in time order. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_ORDER_H
#define WPLAT_CAPTURE_IMPORT_PERF_ORDER_H

#include "capture/import/import_request.h"
#include "capture/import/perf_file.h"

/* @event is an index into the file's events. The visitor may change the record. */
typedef void ordered_visitor(struct perf_record *record, u32 event, void *context);

/*
 * Records that do not decode are left out. With @timeless_first, those that perf made up come
 * before all others, wherever in the file they are.
 */
void perf_order_for_each(const struct perf_file *file, const cursor_vec *parts, bool timeless_first,
			 ordered_visitor *visit, void *context);

#endif
