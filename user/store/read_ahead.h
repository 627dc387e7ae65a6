/* SPDX-License-Identifier: GPL-2.0-only */
/* A second thread fills buffers, a few ahead of the caller's, which uses them in the same order. */
#ifndef WPLAT_STORE_READ_AHEAD_H
#define WPLAT_STORE_READ_AHEAD_H

#include "util/cursor.h"

struct read_ahead;

/* It appends to read_ahead_buffer(), and calls read_ahead_pass() after each whole item. */
typedef void read_ahead_producer(struct read_ahead *ahead, void *context);
/* It is given some whole items, which it may change. Returning false stops the producer. */
typedef bool read_ahead_consumer(u8 *items, size_t size, void *context);

/*
 * Returns false if the consumer did. Where a thread would not pay for a file of @file_size bytes,
 * or cannot be had, the caller's runs both by turns.
 */
bool read_ahead_run(read_ahead_producer *produce, read_ahead_consumer *consume, void *context,
		    size_t file_size);

byte_vec *read_ahead_buffer(struct read_ahead *ahead);
/* Returns false once the consumer has stopped. */
bool read_ahead_pass(struct read_ahead *ahead);

#endif
