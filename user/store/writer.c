// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "store/event_samples.h"
#include "store/events.h"
#include "store/breaks.h"
#include "store/chunk_writer.h"
#include "store/chunks.h"
#include "store/file_uses.h"
#include "store/hardware.h"
#include "store/span_columns.h"
#include "store/stack_table.h"
#include "util/map.h"

#define CHUNK_TARGET (4U << 20)
#define MAX_ROOT_DISTANCE 32
#define SAMPLES_PER_RECORD 65536
#define COUNTS_PER_CHUNK (4 * SAMPLES_PER_RECORD)
#define SPANS_PER_CHUNK 65536
#define MAX_TEXT (1U << 20)
/* Past these the tables start afresh, so a long recording repeats itself and does not grow. */
#define MAX_KNOWN_STACKS (3U << 18)
#define MAX_KNOWN_STRING_BYTES (32U << 20)

struct writer {
	struct chunk_writer out;
	byte_vec record;
	VEC(struct sample) samples;
	VEC(struct event_samples) events; /* by id; a member's has no width */
	u32 latest_leader;
	size_t nr_event_samples; /* that are waiting, as are these */
	size_t nr_event_counts;
	VEC(struct span) spans;
	VEC(struct span_count) span_counts;
	struct interner strings;
	u32 strings_before; /* the id before the first in the table */
	struct stack_table stacks;
	struct map root_copies; /* from a stack of one frame to the latest that is equal to it */
	u32 nr_dsos;
	u32 nr_symbols;
	u32 nr_frames;
	u32 nr_stacks;
	u32 nr_written_stacks; /* the others are still waiting */
	u32 nr_wait_objects;
	u32 newest_frame_used;
	struct bases bases;
};

static void put_fields(struct writer *writer, const u64 *fields, size_t count)
{
	byte_vec *record = &writer->record;
	u8 *at = vec_reserve(record, count * VARINT_MAX_BYTES) + record->count;

	for (size_t i = 0; i < count; i++)
		at = varint_write(at, fields[i]);
	record->count = at - record->at;
}

#define PUT(writer, ...) \
	put_fields(writer, (u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((u64[]){ __VA_ARGS__ })))

static u64 difference(u64 *latest, u64 value)
{
	u64 before = *latest;

	*latest = value;
	return zigzag_encode(value - before);
}

static void put_account(struct writer *writer, u64 account)
{
	bytes_put_varint(&writer->record, difference(&writer->bases.account, account));
}

static void put_time(struct writer *writer, u64 time)
{
	bytes_put_varint(&writer->record, difference(&writer->bases.time, time));
}

static void put_thread(struct writer *writer, u32 pid, u32 tid)
{
	PUT(writer, difference(&writer->bases.pid, pid), zigzag_encode((u64)tid - pid));
}

static void put_bytes(struct writer *writer, const void *data, size_t size)
{
	bytes_put_varint(&writer->record, size);
	bytes_append(&writer->record, data, size);
}

static void flush_records(struct writer *writer, u32 flags)
{
	chunk_writer_flush(&writer->out, flags);
	writer->nr_written_stacks = writer->nr_stacks;
}

/* Each stack that a record names goes through here, unless that record gets a chunk to itself. */
static u32 use_stack(struct writer *writer, u32 stack)
{
	writer->out.code_first |= stack > writer->nr_written_stacks;
	return stack;
}

static void add_record(struct writer *writer, enum record_tag tag)
{
	chunk_writer_add(&writer->out, tag, &writer->record);
}

static void end_record(struct writer *writer, enum record_tag tag)
{
	add_record(writer, tag);
	if (writer->out.nr_waiting_bytes >= CHUNK_TARGET)
		flush_records(writer, 0);
}

/* For a record of plain numbers, where a reader takes those that are left out for 0. */
static void drop_last_zeros(struct writer *writer)
{
	while (writer->record.count && !writer->record.at[writer->record.count - 1])
		writer->record.count--;
}

static struct writer *create(int fd, struct writer_sink *sink)
{
	struct writer *writer = xnew(struct writer);

	chunk_writer_init(&writer->out, fd, sink);
	return writer;
}

struct writer *writer_create(int fd)
{
	return create(fd, NULL);
}

struct writer *writer_create_on(struct writer_sink *sink)
{
	return create(-1, sink);
}

void writer_destroy(struct writer *writer)
{
	chunk_writer_deinit(&writer->out);
	vec_deinit(&writer->record);
	vec_deinit(&writer->samples);
	vec_for_each(waiting, &writer->events)
		event_samples_deinit(waiting);
	vec_deinit(&writer->events);
	vec_deinit(&writer->spans);
	vec_deinit(&writer->span_counts);
	interner_deinit(&writer->strings);
	stack_table_deinit(&writer->stacks);
	map_deinit(&writer->root_copies);
	free(writer);
}

u32 writer_string(struct writer *writer, const char *text)
{
	size_t length = strnlen(text, MAX_TEXT);
	bool added;
	u32 index;

	if (!length)
		return 0;
	if (writer->strings.bytes.count > MAX_KNOWN_STRING_BYTES) {
		writer->strings_before += interner_count(&writer->strings);
		interner_deinit(&writer->strings);
	}
	index = interner_add(&writer->strings, text, length, &added);
	if (added) {
		bytes_append(&writer->record, text, length);
		end_record(writer, TAG_STRING);
	}
	return writer->strings_before + index + 1;
}

void writer_info(struct writer *writer, const char *key, const char *value)
{
	u32 key_id = writer_string(writer, key), value_id = writer_string(writer, value);

	PUT(writer, key_id, value_id);
	end_record(writer, TAG_INFO);
}

void writer_info_number(struct writer *writer, const char *key, u64 value)
{
	auto_free char *text = xformat("%llu", value);

	if (value)
		writer_info(writer, key, text);
}

u32 writer_dso(struct writer *writer, const struct dso *dso)
{
	PUT(writer, dso->path, dso->build_id, dso->flags);
	end_record(writer, TAG_DSO);
	return ++writer->nr_dsos;
}

u32 writer_symbol(struct writer *writer, const struct symbol *symbol)
{
	PUT(writer, symbol->dso, symbol->name, symbol->address);
	end_record(writer, TAG_SYMBOL);
	return ++writer->nr_symbols;
}

void writer_name_symbol(struct writer *writer, u32 symbol, const char *name)
{
	u32 name_id = writer_string(writer, name);

	PUT(writer, symbol, name_id);
	end_record(writer, TAG_SYMBOL_NAME);
}

void writer_name_frame(struct writer *writer, u32 symbol, u32 name, u32 frame, u32 file, u32 line)
{
	PUT(writer, symbol, name, frame, file, line);
	end_record(writer, TAG_SYMBOL_NAME);
}

u32 writer_frame(struct writer *writer, const struct frame *frame)
{
	PUT(writer, writer->nr_symbols - frame->symbol, frame->offset);
	if (frame->file || frame->flags)
		PUT(writer, frame->file, frame->line, frame->flags);
	end_record(writer, TAG_FRAME);
	return ++writer->nr_frames;
}

/*
 * Begins the record of stacks that are called by @root, whose only frame is @frame. Without frame
 * pointers, most stacks are [cut] and one more frame. The distance to a single [cut] would be new
 * each time, so it is defined again now and then, and the same few distances repeat.
 */
static void put_root(struct writer *writer, u32 root, u32 frame)
{
	u32 back = writer->nr_stacks + 1 - (map_get(&writer->root_copies, root) ?: root);

	if (back < MAX_ROOT_DISTANCE) {
		PUT(writer, back);
		return;
	}
	PUT(writer, 0, frame);
	map_set(&writer->root_copies, root, ++writer->nr_stacks);
}

u32 writer_stack(struct writer *writer, const u32 *outermost_first, size_t count)
{
	const u32 *at, *end = outermost_first + count;
	struct stack_path path;

	if (writer->stacks.count > MAX_KNOWN_STACKS - FORMAT_MAX_DEPTH) {
		stack_table_clear(&writer->stacks);
		map_clear(&writer->root_copies);
	}
	at = outermost_first + stack_table_find(&writer->stacks, outermost_first, count, &path);
	if (at == end)
		return path.id;
	if (at == outermost_first + 1)
		put_root(writer, path.id, *outermost_first);
	else
		bytes_put_varint(&writer->record, path.id ? writer->nr_stacks + 1 - path.id : 0);
	while (at < end) {
		u32 frame = *at++;
		bool next = frame == writer->newest_frame_used + 1;

		writer->newest_frame_used = MAX(writer->newest_frame_used, frame);
		bytes_put_varint(&writer->record, next ? 0 : frame);
		stack_table_add(&writer->stacks, &path, frame, ++writer->nr_stacks);
	}
	end_record(writer, TAG_STACKS);
	return path.id;
}

void writer_scope(struct writer *writer, u32 scope, const char *name)
{
	u32 name_id = writer_string(writer, name);

	PUT(writer, scope, name_id);
	end_record(writer, TAG_SCOPE);
}

void writer_scope_time(struct writer *writer, u32 scope, u64 began, u64 until, const u64 *levels,
		       size_t nr_levels)
{
	PUT(writer, scope, began, until - began, nr_levels);
	put_fields(writer, levels, nr_levels);
	end_record(writer, TAG_SCOPE_TIME);
}

void writer_account(struct writer *writer, const struct account_label *label)
{
	put_account(writer, label->id);
	PUT(writer, label->scope);
	put_time(writer, label->opened);
	put_thread(writer, label->pid, label->tid);
	PUT(writer, label->cpu, label->comm, label->cgroup);
	end_record(writer, TAG_ACCOUNT);
}

void writer_account_time(struct writer *writer, u64 account, struct weight gathered,
			 struct weight lost)
{
	put_account(writer, account);
	PUT(writer, gathered.wall_ns, gathered.cpu_ns);
	if (lost.cpu_ns)
		PUT(writer, lost.wall_ns, lost.cpu_ns);
	end_record(writer, TAG_ACCOUNT_TIME);
}

void writer_open_gap(struct writer *writer, u32 scope, u64 gap_ns)
{
	PUT(writer, scope, gap_ns);
	end_record(writer, TAG_OPEN_GAP);
}

void writer_account_waits(struct writer *writer, u64 account, const struct wplat_waits *waits)
{
	auto_free char *waker = xstrndup_text(waits->waker_comm, sizeof(waits->waker_comm));
	u32 waker_id = writer_string(writer, waker), count = WPLAT_NR_DELAYS;
	u32 nr_reasons = WPLAT_NR_REASONS;

	while (nr_reasons && !waits->gap_ns[nr_reasons - 1])
		nr_reasons--;
	while (count && !waits->delays[count - 1])
		count--;
	put_account(writer, account);
	PUT(writer, waker_id, waits->delay_ns, waits->longest_delay_ns, nr_reasons);
	put_fields(writer, waits->gap_ns, nr_reasons);
	PUT(writer, count);
	for (u32 k = 0; k < count; k++)
		PUT(writer, waits->delays[k]);
	end_record(writer, TAG_ACCOUNT_WAITS);
}

u32 writer_wait_object(struct writer *writer, const struct wait_object *object)
{
	PUT(writer, object->kind, object->name);
	if (object->key)
		PUT(writer, object->key);
	end_record(writer, TAG_WAIT_OBJECT);
	return ++writer->nr_wait_objects;
}

/* An older reader skips an open wait, so that must not move the bases. */
void writer_wait(struct writer *writer, const struct wait *wait)
{
	bool open = wait->flags & WAIT_UNFINISHED;

	if (open) {
		PUT(writer, wait->account, wait->resumed);
	} else {
		put_account(writer, wait->account);
		put_time(writer, wait->resumed);
	}
	PUT(writer, wait->ready ? wait->resumed - wait->ready + 1 : 0,
	    wait->left ? wait->resumed - wait->left + 1 : 0, wait->gap_ns, wait->reason,
	    wait->waker_tid, wait->waker, use_stack(writer, wait->stack), wait->syscall,
	    wait->object, wait->flags, wait->holder_tid, wait->holder);
	drop_last_zeros(writer);
	end_record(writer, open ? TAG_OPEN_WAIT : TAG_WAIT);
}

void writer_delay_share(struct writer *writer, const struct delay_share *share)
{
	PUT(writer, difference(&writer->bases.delay_time, share->resumed), share->tid, share->ns,
	    share->behind);
	end_record(writer, TAG_DELAY_SHARE);
}

/* They get a chunk to themselves, so that a reader can go through them without the rest. */
static void flush_samples(struct writer *writer, u32 flags)
{
	size_t sizes[SAMPLES_NR_PARTS] = {};

	if (writer->out.nr_waiting_bytes)
		flush_records(writer, 0);
	if (writer->samples.count) {
		size_t body_size;

		samples_encode(writer->samples.at, writer->samples.count, &writer->record);
		samples_measure_parts(&writer->record, sizes);
		body_size = writer->record.count;
		add_record(writer, TAG_SAMPLES);
		sizes[0] += writer->out.nr_waiting_bytes - body_size;
	}
	vec_for_each(waiting, &writer->events) {
		if (!waiting->samples.count)
			continue;
		PUT(writer, waiting - writer->events.at);
		event_samples_encode(waiting, &writer->record);
		add_record(writer, TAG_EVENT_SAMPLES);
	}
	writer->samples.count = writer->nr_event_samples = writer->nr_event_counts = 0;
	chunk_writer_flush_alone(&writer->out, sizes, SAMPLES_NR_PARTS, flags, PACK_SAMPLES);
}

void writer_sample(struct writer *writer, const struct sample *sample)
{
	*vec_push(&writer->samples) = *sample;
	if (writer->samples.count == SAMPLES_PER_RECORD)
		flush_samples(writer, 0);
}

u32 writer_event(struct writer *writer, const struct event_spec *spec)
{
	u32 id = writer->events.count;

	put_bytes(writer, spec->name, strnlen(spec->name, FORMAT_MAX_EVENT_NAME));
	PUT(writer, spec->unit, spec->is_member, spec->frequency, spec->period);
	end_record(writer, TAG_EVENT);
	*vec_push(&writer->events) = (struct event_samples){};
	if (!spec->is_member)
		writer->latest_leader = id;
	writer->events.at[writer->latest_leader].width++;
	return id;
}

void writer_event_time(struct writer *writer, u32 event, double ns_per_count)
{
	double fixed = ns_per_count * (double)(1ULL << EVENT_TIME_SHIFT);

	PUT(writer, event, fixed > 0 ? (u64)MIN(fixed + 0.5, 1e19) : 0);
	end_record(writer, TAG_EVENT_TIME);
}

void writer_event_sample(struct writer *writer, const struct sample *sample, u32 event,
			 const u64 *counts, u32 nr_counts)
{
	struct event_samples *waiting = &writer->events.at[event];

	*vec_push(&waiting->samples) = *sample;
	for (u32 k = 0; k < waiting->width; k++)
		*vec_push(&waiting->counts) = k < nr_counts ? counts[k] : 0;
	writer->nr_event_counts += waiting->width;
	if (++writer->nr_event_samples == SAMPLES_PER_RECORD ||
	    writer->nr_event_counts >= COUNTS_PER_CHUNK)
		flush_samples(writer, 0);
}

void writer_hardware_kind(struct writer *writer, enum hardware_kind kind, u32 flags)
{
	PUT(writer, kind, flags);
	end_record(writer, TAG_HARDWARE_KIND);
}

void writer_hardware_entry(struct writer *writer, const struct hardware_entry *entry)
{
	PUT(writer, entry->code_address, entry->address, entry->bits, entry->cycles,
	    use_stack(writer, entry->code), use_stack(writer, entry->target), entry->variable,
	    entry->variable_offset, entry->object, entry->owner, entry->position);
	end_record(writer, TAG_HARDWARE_ENTRY);
}

void writer_span_kind(struct writer *writer, const struct span_kind *kind)
{
	PUT(writer, kind->name, kind->over_ns, kind->cost_ns, kind->overhead_ns);
	end_record(writer, TAG_SPAN_KIND);
}

void writer_replace_span_kind(struct writer *writer, u32 number, const struct span_kind *kind)
{
	PUT(writer, kind->name, kind->over_ns, kind->cost_ns, kind->overhead_ns, number + 1);
	end_record(writer, TAG_SPAN_KIND);
}

static size_t nr_waiting_spans(const struct writer *writer)
{
	return writer->spans.count + writer->span_counts.count;
}

/* Like samples, they get a chunk to themselves. */
static void flush_spans(struct writer *writer, u32 flags)
{
	if (writer->out.nr_waiting_bytes)
		flush_records(writer, 0);
	if (writer->spans.count) {
		spans_encode(writer->spans.at, writer->spans.count, &writer->record);
		add_record(writer, TAG_SPANS);
	}
	for (size_t done = 0; done < writer->span_counts.count;) {
		done += span_counts_encode(writer->span_counts.at + done,
					   writer->span_counts.count - done, &writer->record);
		add_record(writer, TAG_SPAN_COUNTS);
	}
	writer->spans.count = 0;
	writer->span_counts.count = 0;
	chunk_writer_flush_alone(&writer->out, NULL, 0, flags, PACK_RECORDS);
}

void writer_span(struct writer *writer, const struct span *span)
{
	*vec_push(&writer->spans) = *span;
	if (nr_waiting_spans(writer) == SPANS_PER_CHUNK)
		flush_spans(writer, 0);
}

void writer_span_count(struct writer *writer, const struct span_count *count)
{
	*vec_push(&writer->span_counts) = *count;
	if (nr_waiting_spans(writer) == SPANS_PER_CHUNK)
		flush_spans(writer, 0);
}

void writer_task_event(struct writer *writer, const struct task_event *event)
{
	PUT(writer, event->kind, event->flags);
	put_time(writer, event->time);
	put_thread(writer, event->pid, event->tid);
	PUT(writer, event->parent_pid, zigzag_encode((u64)event->parent_tid - event->parent_pid),
	    event->status, event->name, event->cwd);
	put_bytes(writer, event->args, MIN(event->args_size, MAX_TEXT));
	if (event->max_rss_bytes || event->step)
		PUT(writer, event->max_rss_bytes);
	if (event->step)
		PUT(writer, event->step, event->step_kind, event->step_name);
	if (!event->args_size)
		drop_last_zeros(writer);
	end_record(writer, TAG_TASK);
}

void writer_file_uses(struct writer *writer, struct file_use *uses, size_t count)
{
	file_uses_sort(uses, count);
	for (size_t done = 0; done < count;) {
		done += file_uses_encode(uses + done, count - done, &writer->record);
		end_record(writer, TAG_FILE_USES);
	}
}

void writer_loss(struct writer *writer, enum loss_cause cause, u64 count)
{
	PUT(writer, cause, count);
	end_record(writer, TAG_LOSS);
}

void writer_break(struct writer *writer, const struct time_break *at)
{
	PUT(writer, at->time, at->cause, at->missing_ns, at->clock_zero);
	end_record(writer, TAG_BREAK);
}

void writer_idle_period(struct writer *writer, const struct idle_period *period)
{
	PUT(writer, period->scope, period->start, period->end - period->start);
	end_record(writer, TAG_IDLE_PERIOD);
}

struct error *writer_commit(struct writer *writer, bool last)
{
	u32 flags = CHUNK_BALANCED | (last ? CHUNK_LAST : 0);
	bool has_samples = writer->samples.count || writer->nr_event_samples;

	if (has_samples && nr_waiting_spans(writer))
		flush_spans(writer, 0);
	if (has_samples)
		flush_samples(writer, flags);
	else if (nr_waiting_spans(writer))
		flush_spans(writer, flags);
	else
		flush_records(writer, flags);
	errno = writer->out.failure;
	return writer->out.failure ? error_from_errno("cannot write the recording") : NULL;
}

u64 writer_size(const struct writer *writer)
{
	return writer->out.size;
}
