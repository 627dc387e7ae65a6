/* SPDX-License-Identifier: GPL-2.0-only */
/* The body of a samples record: a column for each field. */
#ifndef WPLAT_STORE_SAMPLES_H
#define WPLAT_STORE_SAMPLES_H

#include "store/format.h"
#include "util/cursor.h"

/* The indices of the samples in the order in which they are encoded. The caller frees them. */
u32 *samples_order(const struct sample *samples, size_t count);
/* Each account's samples must be in time order. */
void samples_encode(const struct sample *samples, size_t count, byte_vec *body);

/* It is given a few at a time, and may change them. Failing @in stops the decoding. */
typedef void sample_batch_visitor(struct sample *samples, size_t count, void *context);
bool samples_decode(struct cursor *in, sample_batch_visitor *visit, void *context);

#endif
