// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/perf_order.h"
#include "capture/import/perf_stream.h"

/* Records wait for the end of the next round to be sorted. A file without rounds is cut here. */
#define MAX_WAITING_BYTES (1UL << 30)
/* A folder's files have no rounds. Each is read this much at a time, and a round is made up. */
#define TURN_BYTES (64UL << 10)
#define ROUND_BYTES (4UL << 20)

struct waiting {
	u64 time;
	size_t offset;
};

struct order {
	const struct perf_file *file;
	ordered_visitor *visit;
	void *context;
	bool skips_made_up;
	bool backward; /* an overwritten ring is written out newest first */

	byte_vec bytes;
	VEC(struct waiting) waiting;
	u64 latest_at_round;
};

struct source {
	struct perf_stream stream;
	u64 latest;
	bool ended;
};

static int compare_waiting(const void *left, const void *right)
{
	const struct waiting *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->offset, b->offset);
}

static void append(byte_vec *bytes, const struct perf_event_header *header)
{
	memcpy(vec_extend(bytes, roundup(header->size, sizeof(u64))), header, header->size);
}

static void release_until(struct order *order, u64 time)
{
	byte_vec kept = {};
	size_t count = 0;

	vec_sort(&order->waiting, compare_waiting);
	vec_for_each(waiting, &order->waiting) {
		const struct perf_event_header *header =
			(const void *)(order->bytes.at + waiting->offset);
		struct perf_record record;
		u32 event;

		if (waiting->time > time) {
			order->waiting.at[count++] = (struct waiting){ waiting->time, kept.count };
			append(&kept, header);
		} else if (perf_file_decode(order->file, header, &record, &event) == DECODE_OK) {
			order->visit(&record, event, order->context);
		}
	}
	order->waiting.count = count;
	vec_deinit(&order->bytes);
	order->bytes = kept;
}

/* perf drains one ring after another, so only a record from two rounds back is in order. */
static void end_round(struct order *order, u64 latest)
{
	if (!order->backward)
		release_until(order, order->latest_at_round);
	order->latest_at_round = latest;
}

static bool decode(const struct order *order, const struct perf_event_header *header,
		   struct perf_record *record, u32 *event)
{
	return header->type < TOOL_ATTR &&
	       perf_file_decode(order->file, header, record, event) == DECODE_OK;
}

static bool is_made_up(const struct perf_record *record)
{
	return !record->time && record->header->type != PERF_RECORD_SAMPLE;
}

/* Returns the record that it took, or NULL at the end. */
static const struct perf_event_header *take_next(struct order *order, struct source *source)
{
	const struct perf_event_header *header = perf_stream_next(&source->stream);
	struct perf_record record;
	u32 event;

	source->ended = !header;
	if (!header || !decode(order, header, &record, &event) ||
	    (order->skips_made_up && is_made_up(&record)))
		return header;
	source->latest = MAX(source->latest, record.time);
	*vec_push(&order->waiting) = (struct waiting){ record.time, order->bytes.count };
	append(&order->bytes, header);
	if (order->bytes.count > MAX_WAITING_BYTES)
		release_until(order, ~0ULL);
	return header;
}

static void visit_made_up(struct order *order)
{
	struct perf_stream stream = { .in = order->file->data };
	const struct perf_event_header *header;
	struct perf_record record;
	u32 event;

	while ((header = perf_stream_next(&stream)))
		if (decode(order, header, &record, &event) && is_made_up(&record))
			order->visit(&record, event, order->context);
	perf_stream_deinit(&stream);
	order->skips_made_up = true;
}

static void read_main(struct order *order, bool alone)
{
	struct source source = { .stream.in = order->file->data };
	const struct perf_event_header *header;

	while ((header = take_next(order, &source)))
		if (header->type == TOOL_END_OF_ROUND && alone)
			end_round(order, source.latest);
	perf_stream_deinit(&source.stream);
}

static struct source *furthest_behind(struct source *sources, size_t count)
{
	struct source *found = NULL;

	for (struct source *source = sources; source < sources + count; source++)
		if (!source->ended && (!found || source->latest < found->latest))
			found = source;
	return found;
}

static void merge_parts(struct order *order, const cursor_vec *parts)
{
	auto_free struct source *sources = xcalloc_array(parts->count, sizeof(*sources));
	size_t round_ends = ROUND_BYTES;
	struct source *source;

	for (size_t i = 0; i < parts->count; i++)
		sources[i].stream.in = parts->at[i];
	while ((source = furthest_behind(sources, parts->count))) {
		const struct perf_event_header *header;

		if (order->bytes.count > round_ends) {
			end_round(order, source->latest);
			round_ends = order->bytes.count + MAX(order->bytes.count / 2, ROUND_BYTES);
		}
		for (size_t bytes = 0; bytes < TURN_BYTES && (header = take_next(order, source));)
			bytes += header->size;
		if (source->ended)
			perf_stream_deinit(&source->stream);
	}
}

void perf_order_for_each(const struct perf_file *file, const cursor_vec *parts, bool timeless_first,
			 ordered_visitor *visit, void *context)
{
	struct order order = { .file = file, .visit = visit, .context = context };

	vec_for_each(event, &file->events)
		order.backward |= event->attr.write_backward;
	if (timeless_first)
		visit_made_up(&order);
	read_main(&order, !parts->count);
	if (parts->count)
		merge_parts(&order, parts);
	release_until(&order, ~0ULL);
	vec_deinit(&order.bytes);
	vec_deinit(&order.waiting);
}
