/* SPDX-License-Identifier: GPL-2.0-only */
/* The records in one file of a perf.data, decompressed. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_STREAM_H
#define WPLAT_CAPTURE_IMPORT_PERF_STREAM_H

#include <linux/perf_event.h>
#include <zstd.h>

#include "util/cursor.h"

enum stream_end {
	STREAM_WHOLE,
	STREAM_CUT_SHORT,
	STREAM_DAMAGED,
};

/* All zeros, but for ->in, is one at its start. */
struct perf_stream {
	struct cursor in;
	enum stream_end end;
	size_t unread; /* the bytes that a cut or damage left */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed;
	bool has_more;	   /* zstd may hold back some of what it was given */
	byte_vec inflated; /* may end in part of a record, which a later compressed one completes */
	size_t taken;
	u64_vec aligned;
};

/* One record as it lies in the file. */
struct raw_record {
	struct perf_event_header header;
	struct cursor body;
	struct cursor
		attachment; /* some of perf's have data after them that their size leaves out */
};

/* Splits off the next record, and does not decompress it. @in moves only if it is whole. */
enum stream_end perf_stream_split(struct cursor *in, struct raw_record *record);
/* NULL at the end. The record is aligned, and lasts until the next call. */
const struct perf_event_header *perf_stream_next(struct perf_stream *stream);
void perf_stream_deinit(struct perf_stream *stream);

#endif
