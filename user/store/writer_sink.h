/* SPDX-License-Identifier: GPL-2.0-only */
/* For a writer whose bytes do not go straight to a descriptor. */
#ifndef WPLAT_STORE_WRITER_SINK_H
#define WPLAT_STORE_WRITER_SINK_H

#include "store/writer.h"

struct writer_sink {
	/* Appends all of it, or returns -1 with errno set. It is not called again after that. */
	int (*write)(struct writer_sink *sink, const void *data, size_t size);
};

/* @sink must outlive the writer. */
struct writer *writer_create_on(struct writer_sink *sink);

#endif
