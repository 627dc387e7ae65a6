// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/gzip.h"

#define GZIP_WRAPPER 16 /* added to the window's bits */
#define MEMORY_LEVEL 8

static void *allocate(void *context, unsigned int count, unsigned int size)
{
	return xcalloc_array(count, size);
}

void gzip_init(struct gzip *gzip, FILE *out)
{
	*gzip = (struct gzip){ .out = out, .stream.zalloc = allocate };
	/* With these arguments it could only fail for lack of memory, which aborts. */
	deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
		     MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
}

static void drain(struct gzip *gzip, int flush)
{
	u8 buffer[1 << 15];

	do {
		gzip->stream.next_out = buffer;
		gzip->stream.avail_out = sizeof(buffer);
		deflate(&gzip->stream, flush);
		fwrite(buffer, 1, sizeof(buffer) - gzip->stream.avail_out, gzip->out);
	} while (!gzip->stream.avail_out);
	gzip->stream.next_out = NULL;
}

void gzip_write(struct gzip *gzip, const byte_vec *bytes)
{
	gzip->stream.next_in = bytes->at;
	gzip->stream.avail_in = bytes->count;
	drain(gzip, Z_NO_FLUSH);
}

void gzip_deinit(struct gzip *gzip)
{
	drain(gzip, Z_FINISH);
	deflateEnd(&gzip->stream);
}
