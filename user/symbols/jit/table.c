// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jit/table.h"

/*
 * Code of one size class is filed under its start, in buckets as wide as the class's largest size.
 * So whatever covers an address is in that address's bucket or in the one before.
 */
#define CLASS_SHIFT(size_class) (8 + 3 * (size_class))
#define CLASS_BITS 4
/* Older code in a bucket is forgotten. */
#define MAX_IN_BUCKET 512

static u64 bucket_key(u32 size_class, u64 bucket)
{
	return bucket << CLASS_BITS | size_class;
}

void jit_table_deinit(struct jit_table *table)
{
	vec_deinit(&table->codes);
	vec_deinit(&table->lines);
	interner_deinit(&table->texts);
	map_deinit(&table->buckets);
}

bool jit_table_is_full(const struct jit_table *table)
{
	size_t slots = table->buckets.capacity + table->texts.by_hash.capacity;

	return table->codes.count * sizeof(struct jit_code) +
		       table->lines.count * sizeof(struct jit_line) + table->texts.bytes.count +
		       slots * sizeof(struct map_slot) >
	       JIT_TABLE_MAX_BYTES;
}

void jit_table_add(struct jit_table *table, struct jit_code code)
{
	u32 size_class = 0;
	u64 key;

	if (!code.size || code.start + code.size < code.start)
		return;
	while (code.size > 1ULL << CLASS_SHIFT(size_class))
		size_class++;
	key = bucket_key(size_class, code.start >> CLASS_SHIFT(size_class));
	code.until = JIT_FOREVER;
	code.older = map_get(&table->buckets, key);
	*vec_push(&table->codes) = code;
	map_set(&table->buckets, key, table->codes.count);
	table->classes |= 1U << size_class;
}

static void search_bucket(const struct jit_table *table, u64 key, u64 address, u64 time,
			  struct jit_match *match)
{
	u32 id = map_get(&table->buckets, key);

	for (int tried = 0; id && tried < MAX_IN_BUCKET; tried++) {
		struct jit_code *code = &table->codes.at[id - 1];

		id = code->older;
		if (address - code->start >= code->size)
			continue;
		if (code->from <= time) {
			if (!match->code || code > match->code)
				match->code = code;
			return;
		}
		/* Of those that were listed at once, the last has replaced the others. */
		if (!match->next || code->from < match->next->from ||
		    (code->from == match->next->from && code > match->next))
			match->next = code;
	}
}

static struct jit_match search(const struct jit_table *table, u64 address, u64 time)
{
	struct jit_match match = {};

	for (u32 rest = table->classes; rest; rest &= rest - 1) {
		u32 size_class = __builtin_ctz(rest);
		u64 bucket = address >> CLASS_SHIFT(size_class);

		search_bucket(table, bucket_key(size_class, bucket), address, time, &match);
		if (bucket)
			search_bucket(table, bucket_key(size_class, bucket - 1), address, time,
				      &match);
	}
	return match;
}

static bool is_gone(const struct jit_table *table, const struct jit_code *code, u64 time)
{
	return code->until <= time || search(table, code->start, time).code != code ||
	       search(table, code->start + code->size - 1, time).code != code;
}

struct jit_match jit_table_find(const struct jit_table *table, u64 address, u64 time)
{
	struct jit_match match = search(table, address, time);

	if (match.code && is_gone(table, match.code, time))
		match.code = NULL;
	return match;
}

void jit_table_relist(struct jit_table *table, struct jit_code code)
{
	struct jit_code *old = search(table, code.start, JIT_FOREVER).code;

	if (old && old->start == code.start && old->size == code.size && old->name == code.name &&
	    search(table, code.start + code.size - 1, JIT_FOREVER).code == old)
		old->until = JIT_FOREVER;
	else
		jit_table_add(table, code);
}

void jit_table_retire(struct jit_table *table, u64 time)
{
	vec_for_each(code, &table->codes)
		code->until = MIN(code->until, time);
}

const struct jit_line *jit_table_line(const struct jit_table *table, const struct jit_code *code,
				      u64 address)
{
	struct {
		const struct jit_line *at;
		size_t count;
	} lines = { code->nr_lines ? table->lines.at + code->first_line : NULL, code->nr_lines };
	size_t before;

	if (!lines.at)
		return NULL;
	before = vec_count_leading(line, &lines, line->offset <= address - code->start);
	return &lines.at[before ? before - 1 : 0];
}
