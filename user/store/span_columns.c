// SPDX-License-Identifier: GPL-2.0-only
#include "store/span_columns.h"

#define MAX_COUNT_BITS 40

enum span_column {
	SPAN_SCOPE,
	SPAN_PID,
	SPAN_TID,
	SPAN_KIND,
	SPAN_FLAGS,
	SPAN_START,
	SPAN_RUNNING,
	SPAN_RUNNABLE,
	SPAN_BLOCKED,
	SPAN_REST,
	NR_SPAN_COLUMNS
};

enum count_column {
	COUNT_NUMBER,
	COUNT_LENGTH,
	COUNT_RUNNABLE,
	COUNT_BLOCKED,
	COUNT_REST,
	NR_COUNT_COLUMNS
};

struct columns {
	size_t count;
	byte_vec bytes[NR_SPAN_COLUMNS];
	u8 *ends[NR_SPAN_COLUMNS];
};

static void columns_init(struct columns *columns, size_t count, size_t nr_rows)
{
	*columns = (struct columns){ .count = count };
	for (size_t i = 0; i < count; i++)
		columns->ends[i] = vec_reserve(&columns->bytes[i], nr_rows * VARINT_MAX_BYTES);
}

static inline void columns_add(struct columns *columns, const u64 *row, size_t count)
{
	for (size_t i = 0; i < count; i++)
		columns->ends[i] = varint_write(columns->ends[i], row[i]);
}

static void columns_finish(struct columns *columns, byte_vec *body)
{
	for (size_t i = 0; i < columns->count; i++) {
		size_t size = columns->ends[i] - columns->bytes[i].at;

		bytes_put_varint(body, size);
		bytes_append(body, columns->bytes[i].at, size);
		vec_deinit(&columns->bytes[i]);
	}
}

static void take_columns(struct cursor *in, struct cursor *columns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		columns[i] = cursor_take(in, cursor_varint(in));
}

static inline bool take_row(struct cursor *columns, u64 *row, size_t count)
{
	bool failed = false;

	for (size_t i = 0; i < count; i++) {
		row[i] = cursor_varint(&columns[i]);
		failed |= columns[i].failed;
	}
	return !failed;
}

/* Links each span to its thread's next, or to 0. @firsts gets each thread's first. */
static u32 *link_by_thread(const struct span *spans, size_t count, u32_vec *firsts)
{
	u32 *next = xcalloc_array(count, sizeof(*next));
	struct map latest = {};

	for (size_t i = 0; i < count; i++) {
		u64 before = map_get(&latest, spans[i].tid);

		if (before)
			next[before - 1] = i;
		else
			*vec_push(firsts) = i;
		map_set(&latest, spans[i].tid, i + 1);
	}
	map_deinit(&latest);
	return next;
}

static void add_span(struct columns *columns, const struct span *span, const struct span *before)
{
	u64 measured = span->running_ns + span->runnable_ns + span->blocked_ns;
	const u64 row[NR_SPAN_COLUMNS] = {
		[SPAN_SCOPE] = zigzag_encode((u64)span->scope - before->scope),
		[SPAN_PID] = zigzag_encode((u64)span->pid - before->pid),
		[SPAN_TID] = zigzag_encode((u64)span->tid - before->tid),
		[SPAN_KIND] = span->kind,
		[SPAN_FLAGS] = span->flags,
		[SPAN_START] = zigzag_encode(span->began - before->began - before->length_ns),
		[SPAN_RUNNING] = span->running_ns,
		[SPAN_RUNNABLE] = span->runnable_ns,
		[SPAN_BLOCKED] = span->blocked_ns,
		[SPAN_REST] = zigzag_encode(span->length_ns - measured),
	};

	columns_add(columns, row, NR_SPAN_COLUMNS);
}

void spans_encode(const struct span *spans, size_t count, byte_vec *body)
{
	static const struct span none;
	const struct span *before = &none;
	struct columns columns;
	u32_vec firsts = {};
	auto_free u32 *next = link_by_thread(spans, count, &firsts);

	columns_init(&columns, NR_SPAN_COLUMNS, count);
	vec_for_each(first, &firsts) {
		u32 index = *first;

		do {
			add_span(&columns, &spans[index], before);
			before = &spans[index];
			index = next[index];
		} while (index);
	}
	bytes_put_varint(body, count);
	columns_finish(&columns, body);
	vec_deinit(&firsts);
}

bool spans_decode(struct cursor *in, size_t nr_kinds, span_visitor *visit, void *context)
{
	struct cursor columns[NR_SPAN_COLUMNS];
	u64 left = cursor_varint(in), row[NR_SPAN_COLUMNS];
	struct span span = {};

	take_columns(in, columns, NR_SPAN_COLUMNS);
	for (; left && !in->failed; left--) {
		if (!take_row(columns, row, NR_SPAN_COLUMNS) || row[SPAN_KIND] >= nr_kinds)
			return false;
		span.scope += zigzag_decode(row[SPAN_SCOPE]);
		span.pid += zigzag_decode(row[SPAN_PID]);
		span.tid += zigzag_decode(row[SPAN_TID]);
		span.kind = row[SPAN_KIND];
		span.flags = row[SPAN_FLAGS];
		span.began += span.length_ns + zigzag_decode(row[SPAN_START]);
		span.running_ns = row[SPAN_RUNNING];
		span.runnable_ns = row[SPAN_RUNNABLE];
		span.blocked_ns = row[SPAN_BLOCKED];
		span.length_ns = span.running_ns + span.runnable_ns + span.blocked_ns +
				 zigzag_decode(row[SPAN_REST]);
		if ((span.began | span.length_ns | span.running_ns | span.runnable_ns |
		     span.blocked_ns) >>
		    FORMAT_TIME_BITS)
			return false;
		visit(&span, context);
	}
	return !in->failed;
}

static bool share_a_record(const struct span_count *a, const struct span_count *b)
{
	return a->scope == b->scope && a->kind == b->kind && a->from == b->from &&
	       a->until == b->until;
}

size_t span_counts_encode(const struct span_count *counts, size_t count, byte_vec *body)
{
	struct columns columns;
	size_t taken = 1;
	u64 length = 0;

	while (taken < count && share_a_record(counts, counts + taken))
		taken++;
	columns_init(&columns, NR_COUNT_COLUMNS, taken);
	for (const struct span_count *entry = counts; entry < counts + taken; entry++) {
		u64 measured = entry->running_ns + entry->runnable_ns + entry->blocked_ns;
		const u64 row[NR_COUNT_COLUMNS] = {
			[COUNT_NUMBER] = entry->count,
			[COUNT_LENGTH] = zigzag_encode(entry->length_ns - length),
			[COUNT_RUNNABLE] = entry->runnable_ns,
			[COUNT_BLOCKED] = entry->blocked_ns,
			[COUNT_REST] = zigzag_encode(measured - entry->count * entry->length_ns),
		};

		length = entry->length_ns;
		columns_add(&columns, row, NR_COUNT_COLUMNS);
	}
	bytes_put_varint(body, counts->scope);
	bytes_put_varint(body, counts->kind);
	bytes_put_varint(body, counts->from);
	bytes_put_varint(body, counts->until - counts->from);
	bytes_put_varint(body, taken);
	columns_finish(&columns, body);
	return taken;
}

bool span_counts_decode(struct cursor *in, size_t nr_kinds, span_count_visitor *visit,
			void *context)
{
	u64 scope = cursor_varint(in), kind = cursor_varint(in), from = cursor_varint(in);
	u64 interval = cursor_varint(in), left = cursor_varint(in), row[NR_COUNT_COLUMNS], all_ns;
	struct span_count entry = { .from = from, .until = from + interval };
	struct cursor columns[NR_COUNT_COLUMNS];

	if (scope >> 32 || kind >= nr_kinds || (from | interval) >> FORMAT_TIME_BITS)
		return false;
	entry.scope = scope;
	entry.kind = kind;
	take_columns(in, columns, NR_COUNT_COLUMNS);
	for (; left && !in->failed; left--) {
		if (!take_row(columns, row, NR_COUNT_COLUMNS))
			return false;
		entry.count = row[COUNT_NUMBER];
		entry.length_ns += zigzag_decode(row[COUNT_LENGTH]);
		entry.runnable_ns = row[COUNT_RUNNABLE];
		entry.blocked_ns = row[COUNT_BLOCKED];
		if (!entry.count || entry.count >> MAX_COUNT_BITS ||
		    __builtin_mul_overflow(entry.count, entry.length_ns, &all_ns))
			return false;
		entry.running_ns = all_ns + zigzag_decode(row[COUNT_REST]) - entry.runnable_ns -
				   entry.blocked_ns;
		if ((all_ns | entry.running_ns | entry.runnable_ns | entry.blocked_ns) >>
		    FORMAT_TIME_BITS)
			return false;
		visit(&entry, context);
	}
	return !in->failed;
}
