// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/records.h"
#include "util/perf_abi.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* PERF_SAMPLE_BRANCH_COUNTERS, which older headers lack. */
#define BRANCH_COUNTERS (1U << 19)

static u64 words_of(u64 bits)
{
	return __builtin_popcountll(bits);
}

/* The count may come from the file, so the product must not wrap. */
static struct cursor take_words(struct cursor *in, u64 count)
{
	return cursor_take(in, MIN(count, 1U << 24) * sizeof(u64));
}

static u64 word_if(struct cursor *in, bool present)
{
	return present ? cursor_u64(in) : 0;
}

/* A sample has these fields too, in this order, with its address among them. */
static void parse_ids(struct perf_record *record, u64 type, struct cursor *in)
{
	if (type & PERF_SAMPLE_TID) {
		record->pid = cursor_u32(in);
		record->tid = cursor_u32(in);
	}
	record->time = word_if(in, type & PERF_SAMPLE_TIME);
	record->addr = word_if(in, type & PERF_SAMPLE_ADDR);
	take_words(in, words_of(type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
	if (type & PERF_SAMPLE_CPU)
		record->cpu = (u32)cursor_u64(in);
}

/* A group has its times before its counters. A lone counter has them after its value. */
static struct cursor take_counts(struct cursor *in, u64 format)
{
	u64 each = 1 + words_of(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)), count;

	if (!(format & PERF_FORMAT_GROUP))
		return take_words(in, each + words_of(format & READ_TIMES));
	count = cursor_u64(in);
	take_words(in, words_of(format & READ_TIMES));
	return take_words(in, MIN(count, 1U << 16) * each);
}

bool perf_counts_next(struct cursor *counts, const struct perf_event_attr *attr,
		      struct perf_count *count)
{
	u64 format = attr->read_format;

	count->value = cursor_u64(counts);
	take_words(counts, format & PERF_FORMAT_GROUP ? 0 : words_of(format & READ_TIMES));
	count->id = word_if(counts, format & PERF_FORMAT_ID);
	word_if(counts, format & PERF_FORMAT_LOST);
	return !counts->failed;
}

static struct cursor take_branches(struct cursor *in, u64 type)
{
	u64 count = cursor_u64(in);
	struct cursor branches;

	word_if(in, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	branches = cursor_take(in, MIN(count, 1U << 16) * sizeof(struct perf_branch_entry));
	take_words(in, type & BRANCH_COUNTERS ? count : 0);
	return branches;
}

static void parse_user_state(struct perf_record *record, const struct perf_event_attr *attr,
			     struct cursor *in)
{
	u64 abi = word_if(in, attr->sample_type & PERF_SAMPLE_REGS_USER), size;
	struct cursor regs = take_words(in, abi ? words_of(attr->sample_regs_user) : 0), stack;

	if (abi == PERF_SAMPLE_REGS_ABI_64) {
		record->user_regs = regs;
		record->regs_mask = attr->sample_regs_user;
	}
	size = word_if(in, attr->sample_type & PERF_SAMPLE_STACK_USER);
	stack = cursor_take(in, size);
	record->user_stack = cursor_take(&stack, word_if(in, size));
	in->failed |= stack.failed;
}

static void parse_sample(struct perf_record *record, const struct perf_event_attr *attr,
			 struct cursor *in)
{
	u64 type = attr->sample_type;

	word_if(in, type & PERF_SAMPLE_IDENTIFIER);
	record->ip = word_if(in, type & PERF_SAMPLE_IP);
	parse_ids(record, type, in);
	record->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(in) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		record->counts = take_counts(in, attr->read_format);
	record->callchain = take_words(in, word_if(in, type & PERF_SAMPLE_CALLCHAIN));
	if (type & PERF_SAMPLE_RAW)
		record->raw = cursor_take(in, cursor_u32(in));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		record->branches = take_branches(in, attr->branch_sample_type);
	parse_user_state(record, attr, in);
	record->weight = word_if(in, type & PERF_SAMPLE_WEIGHT_TYPE);
	record->data_src = word_if(in, type & PERF_SAMPLE_DATA_SRC);
	word_if(in, type & PERF_SAMPLE_TRANSACTION);
	if (word_if(in, type & PERF_SAMPLE_REGS_INTR))
		take_words(in, words_of(attr->sample_regs_intr));
	record->phys_addr = word_if(in, type & PERF_SAMPLE_PHYS_ADDR);
	record->cgroup_id = word_if(in, type & PERF_SAMPLE_CGROUP);
}

bool perf_record_parse(struct perf_record *record, const struct perf_event_attr *attr,
		       const struct perf_event_header *header)
{
	struct cursor in = cursor_over(header + 1, header->size - sizeof(*header));
	u64 trailer = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;

	*record = (struct perf_record){ .header = header, .attr = attr, .cpu = PERF_NO_CPU };
	if (header->type == PERF_RECORD_SAMPLE) {
		parse_sample(record, attr, &in);
	} else {
		record->body = cursor_take(&in, in.left - words_of(trailer) * sizeof(u64));
		parse_ids(record, trailer, &in);
	}
	return !in.failed;
}

u64 perf_record_id(const struct perf_event_attr *attr, const struct perf_event_header *header)
{
	struct cursor in = cursor_over(header + 1, header->size - sizeof(*header));
	bool sample = header->type == PERF_RECORD_SAMPLE;
	u64 type = attr->sample_type, others = 0;

	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || !(sample || attr->sample_id_all))
		return 0;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		others = words_of(type & (sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							   PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR :
						   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	cursor_take(&in, sample ? others * sizeof(u64) : in.left - (others + 1) * sizeof(u64));
	return cursor_u64(&in);
}
