// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/table.h"

/* A function may hold smaller ones, such as the entry points of an assembly routine. */
#define MAX_NESTED 8
#define DIGIT_BITS 9

void function_table_add(struct function_table *table, struct function function, const char *name,
			size_t name_length)
{
	function.name = table->names.count;
	bytes_append(&table->names, name, name_length);
	*vec_push(&table->names) = 0;
	*vec_push(&table->functions) = function;
}

/* Moves them to @to, in the order of one digit of their distance from @base. */
static void sort_by_digit(const struct function *from, struct function *to, size_t count, u64 base,
			  unsigned int shift)
{
	u32 places[1 << DIGIT_BITS] = {}, next = 0;

	for (size_t i = 0; i < count; i++)
		places[((from[i].start - base) >> shift) % ARRAY_SIZE(places)]++;
	for (size_t digit = 0; digit < ARRAY_SIZE(places); digit++) {
		u32 with_digit = places[digit];

		places[digit] = next;
		next += with_digit;
	}
	for (size_t i = 0; i < count; i++)
		to[places[((from[i].start - base) >> shift) % ARRAY_SIZE(places)]++] = from[i];
}

/* A radix sort: with qsort(), a compiler's tables cost more than all the rest of reading it. */
void function_table_order(struct function_table *table)
{
	size_t count = table->functions.count;
	auto_free struct function *spare = vec_grow(NULL, &(size_t){ 0 }, count, sizeof(*spare));
	u64 lowest = ~0ULL, highest = 0;

	vec_for_each(function, &table->functions) {
		lowest = MIN(lowest, function->start);
		highest = MAX(highest, function->start);
	}
	for (unsigned int shift = 0; count && shift < 64 && (highest - lowest) >> shift;
	     shift += DIGIT_BITS) {
		struct function *from = table->functions.at;

		sort_by_digit(from, spare, count, lowest, shift);
		table->functions.at = spare;
		table->functions.capacity = count;
		spare = from;
	}
}

void function_table_drop_aliases(struct function_table *table)
{
	struct function *kept = NULL;

	vec_for_each(function, &table->functions) {
		if (!kept || kept->start != function->start)
			kept = kept ? kept + 1 : function;
		else if (kept->rank <= function->rank)
			continue;
		*kept = *function;
	}
	table->functions.count = kept ? kept + 1 - table->functions.at : 0;
}

void function_table_sort(struct function_table *table)
{
	function_table_order(table);
	function_table_drop_aliases(table);
}

/* Halving with no branch, since each would be guessed wrong half of the time. */
static size_t count_up_to(const struct function_table *table, u64 address)
{
	const struct function *low = table->functions.at;
	size_t count = table->functions.count;

	if (!count)
		return 0;
	for (size_t half; (half = count / 2); count -= half)
		low = low[half].start <= address ? low + half : low;
	return low - table->functions.at + (low->start <= address);
}

void function_table_insert(struct function_table *table, struct function function, const char *name)
{
	size_t place = count_up_to(table, function.start), after = table->functions.count - place;
	struct function *at;

	function_table_add(table, function, name, strlen(name));
	at = table->functions.at + place;
	function = at[after];
	memmove(at + 1, at, after * sizeof(*at));
	*at = function;
}

const struct function *function_table_find(const struct function_table *table, u64 address)
{
	size_t low = count_up_to(table, address);

	for (int tried = 0; low && tried < MAX_NESTED; tried++) {
		const struct function *function = &table->functions.at[--low];

		if (address - function->start < function->size)
			return function;
	}
	return NULL;
}

u64 function_table_next(const struct function_table *table, u64 address)
{
	size_t next = count_up_to(table, address);

	return next < table->functions.count ? table->functions.at[next].start : ~0ULL;
}

void function_table_deinit(struct function_table *table)
{
	vec_deinit(&table->functions);
	vec_deinit(&table->names);
}
