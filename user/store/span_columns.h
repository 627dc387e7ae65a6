/* SPDX-License-Identifier: GPL-2.0-only */
/* The bodies of the records of spans and of span counts: a column for each field. */
#ifndef WPLAT_STORE_SPAN_COLUMNS_H
#define WPLAT_STORE_SPAN_COLUMNS_H

#include "store/spans.h"

/* Each thread's spans keep their order. */
void spans_encode(const struct span *spans, size_t count, byte_vec *body);
/* Takes the first few, which have one scope, kind and interval, and returns how many. */
size_t span_counts_encode(const struct span_count *counts, size_t count, byte_vec *body);

/* These give scopes by number, as they were written. They stop at the first invalid entry. */
bool spans_decode(struct cursor *in, size_t nr_kinds, span_visitor *visit, void *context);
bool span_counts_decode(struct cursor *in, size_t nr_kinds, span_count_visitor *visit,
			void *context);

#endif
