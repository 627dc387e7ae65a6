// SPDX-License-Identifier: GPL-2.0-only
#include "store/event_samples.h"
#include "store/events.h"

void event_samples_encode(struct event_samples *waiting, byte_vec *body)
{
	auto_free u32 *order = samples_order(waiting->samples.at, waiting->samples.count);
	byte_vec column = {};

	for (u32 k = 0; k < waiting->width; k++) {
		u64 previous = 0;

		column.count = 0;
		for (size_t i = 0; i < waiting->samples.count; i++) {
			u64 count = waiting->counts.at[(size_t)order[i] * waiting->width + k];

			bytes_put_varint(&column, zigzag_encode(count - previous));
			previous = count;
		}
		bytes_put_varint(body, column.count);
		bytes_append(body, column.at, column.count);
	}
	samples_encode(waiting->samples.at, waiting->samples.count, body);
	vec_deinit(&column);
	event_samples_deinit(waiting);
}

void event_samples_deinit(struct event_samples *waiting)
{
	vec_deinit(&waiting->samples);
	vec_deinit(&waiting->counts);
}

struct decoder {
	struct cursor *in;
	u32 width;
	event_batch_visitor *visit;
	void *context;
	struct cursor columns[FORMAT_MAX_GROUP];
	u64 latest[FORMAT_MAX_GROUP];
	u64_vec counts;
};

static void add_counts(struct sample *samples, size_t count, void *context)
{
	struct decoder *decoder = context;
	u64 *counts = vec_reserve(&decoder->counts, count * decoder->width);

	for (u32 k = 0; k < decoder->width; k++) {
		for (size_t i = 0; i < count; i++)
			counts[i * decoder->width + k] = decoder->latest[k] +=
				zigzag_decode(cursor_varint(&decoder->columns[k]));
		decoder->in->failed |= decoder->columns[k].failed;
	}
	if (!decoder->in->failed)
		decoder->visit(samples, counts, count, decoder->context);
}

bool event_samples_decode(struct cursor *in, u32 width, event_batch_visitor *visit, void *context)
{
	struct decoder decoder = { in, width, visit, .context = context };

	for (u32 k = 0; k < width; k++)
		decoder.columns[k] = cursor_take(in, cursor_varint(in));
	samples_decode(in, 0, add_counts, &decoder);
	vec_deinit(&decoder.counts);
	return !in->failed;
}
