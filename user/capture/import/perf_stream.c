// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/perf_format.h"
#include "capture/import/perf_stream.h"

#define MAX_WINDOW_LOG 27 /* zstd's highest level needs no more */

enum stream_end perf_stream_split(struct cursor *in, struct raw_record *record)
{
	struct cursor rest = *in, body;

	cursor_copy(&rest, &record->header, sizeof(record->header));
	if (rest.failed)
		return STREAM_CUT_SHORT;
	if (record->header.size < sizeof(record->header))
		return STREAM_DAMAGED;
	body = record->body = cursor_take(&rest, record->header.size - sizeof(record->header));
	record->attachment = (struct cursor){};
	/* simpleperf counts the tracing data as a part of its record. */
	if (record->header.type == TOOL_TRACING_DATA) {
		u32 size = cursor_u32(&body);

		record->attachment = cursor_take(body.left > sizeof(u32) ? &body : &rest, size);
	} else if (record->header.type == TOOL_TRACE) {
		record->attachment = cursor_take(&rest, cursor_u64(&body));
	}
	if (rest.failed)
		return STREAM_CUT_SHORT;
	*in = rest;
	return STREAM_WHOLE;
}

static void stop(struct perf_stream *stream, enum stream_end end)
{
	stream->end = end;
	stream->unread = stream->in.left;
}

static const struct perf_event_header *align(struct perf_stream *stream,
					     const struct raw_record *record)
{
	const void *start = record->body.at - sizeof(record->header);

	if (!((size_t)start % sizeof(u64)))
		return start;
	return memcpy(vec_reserve(&stream->aligned, howmany(record->header.size, sizeof(u64))),
		      start, record->header.size);
}

static bool take_inflated(struct perf_stream *stream, struct raw_record *record)
{
	struct cursor in = cursor_over(stream->inflated.at, stream->inflated.count);
	enum stream_end end;

	cursor_take(&in, stream->taken);
	end = perf_stream_split(&in, record);
	/* perf never compresses an attachment, and one would be waited for without a bound. */
	if (end == STREAM_DAMAGED ||
	    (end && in.left > record->header.size + sizeof(record->header)))
		stop(stream, STREAM_DAMAGED);
	stream->taken = stream->inflated.count - in.left;
	return end == STREAM_WHOLE;
}

static void inflate(struct perf_stream *stream)
{
	byte_vec *inflated = &stream->inflated;
	ZSTD_outBuffer out = { .size = ZSTD_DStreamOutSize() };

	if (stream->taken)
		memmove(inflated->at, inflated->at + stream->taken,
			inflated->count - stream->taken);
	inflated->count -= stream->taken;
	stream->taken = 0;
	out.dst = vec_reserve(inflated, out.size) + inflated->count;
	if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &out, &stream->packed)))
		stop(stream, STREAM_DAMAGED);
	inflated->count += out.pos;
	stream->has_more = out.pos == out.size;
}

static void take_compressed(struct perf_stream *stream, struct raw_record *record)
{
	struct cursor body = record->body;

	if (record->header.type == TOOL_COMPRESSED_PADDED)
		body = cursor_take(&record->body, cursor_u64(&record->body));
	if (!stream->zstd) {
		stream->zstd = ZSTD_createDStream();
		if (!stream->zstd)
			abort();
		ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	}
	stream->packed = (ZSTD_inBuffer){ body.at, body.left, 0 };
	if (record->body.failed)
		stop(stream, STREAM_DAMAGED);
}

const struct perf_event_header *perf_stream_next(struct perf_stream *stream)
{
	struct raw_record record;

	while (!stream->end) {
		enum stream_end end;

		if (stream->taken < stream->inflated.count && take_inflated(stream, &record))
			return align(stream, &record);
		if (stream->end)
			break;
		if (stream->has_more || stream->packed.pos < stream->packed.size) {
			inflate(stream);
			continue;
		}
		if (!stream->in.left && stream->taken == stream->inflated.count)
			break;
		end = perf_stream_split(&stream->in, &record);
		if (end)
			stop(stream, end);
		else if (record.header.type == TOOL_COMPRESSED ||
			 record.header.type == TOOL_COMPRESSED_PADDED)
			take_compressed(stream, &record);
		else
			return align(stream, &record);
	}
	return NULL;
}

void perf_stream_deinit(struct perf_stream *stream)
{
	ZSTD_freeDStream(stream->zstd);
	vec_deinit(&stream->inflated);
	vec_deinit(&stream->aligned);
}
