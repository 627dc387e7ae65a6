/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses a stream into a file. */
#ifndef WPLAT_RENDER_FORMAT_GZIP_H
#define WPLAT_RENDER_FORMAT_GZIP_H

#include <stdio.h>
#include <zlib.h>

#include "util/base.h"

/* A failed write shows in ferror(), as with the other renderers. */
struct gzip {
	FILE *out;
	z_stream stream;
};

void gzip_init(struct gzip *gzip, FILE *out);
void gzip_write(struct gzip *gzip, const byte_vec *bytes);
/* Writes the end of the stream. */
void gzip_deinit(struct gzip *gzip);

#endif
