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
/* The body falls into parts whose bytes are alike: places and times, each weight, and the rest. */
#define SAMPLES_NR_PARTS 4
void samples_measure_parts(const byte_vec *body, size_t sizes[SAMPLES_NR_PARTS]);

/* It is given a few at a time, and may change them. Failing @in stops the decoding. */
typedef void sample_batch_visitor(struct sample *samples, size_t count, void *context);
/* These fields are then only checked, and their values mean nothing. */
#define SAMPLES_NO_TIMES (1U << 0)
#define SAMPLES_NO_CPUS (1U << 1)
#define SAMPLES_NO_STACKS (1U << 2)
bool samples_decode(struct cursor *in, u32 unwanted, sample_batch_visitor *visit, void *context);

#endif
