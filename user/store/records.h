/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the records of a chunk. Private to the reader. */
#ifndef WPLAT_STORE_RECORDS_H
#define WPLAT_STORE_RECORDS_H

#include "store/spans.h"

/* Returns false if the record is not valid. One of an unknown kind is skipped. */
bool record_load(struct recording *rec, u64 tag, struct cursor *in);
/* The same for the waits that READ_WAITS_LATER has put off. */
bool records_load_waits(struct recording *rec);

typedef bool record_visitor(void *context, u64 tag, struct cursor *in);
/* Goes through chunks that have been loaded, and are not chained. */
void recording_read_again(const struct recording *rec, const u8 *const *chunks, size_t count,
			  record_visitor *visit, void *context);

/* @replaces is a kind's number + 1, or 0 for a new one. Returns false if there can be no such. */
bool span_store_add_kind(struct recording *rec, const struct span_kind *kind, u64 replaces);
void span_store_load_spans(struct recording *rec, struct cursor *in);
void span_store_load_counts(struct recording *rec, struct cursor *in);
void span_store_add_chunk(struct span_store *store, const u8 *chunk);
void span_store_destroy(struct span_store *store);

#endif
