// SPDX-License-Identifier: GPL-2.0-only
#include "util/sort.h"

#define DIGIT_BITS 11
#define NR_DIGITS (1U << DIGIT_BITS)

static u32 digit_of(u64 key, int shift)
{
	return key >> shift & (NR_DIGITS - 1);
}

/* @from and @to are indices of @keys. */
static void sort_by_digit(const u64 *keys, int shift, const u32 *from, u32 *to, size_t count)
{
	u32 places[NR_DIGITS] = {};

	for (size_t i = 0; i < count; i++)
		places[digit_of(keys[i], shift)]++;
	for (u32 digit = 0, next = 0; digit < NR_DIGITS; digit++) {
		next += places[digit];
		places[digit] = next - places[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[places[digit_of(keys[from[i]], shift)]++] = from[i];
}

/* Only the bits in @differing tell any two keys apart. */
static u32 *order_create(const u64 *keys, size_t count, u64 differing)
{
	auto_free u32 *spare = xcalloc_array(count, sizeof(u32));
	u32 *order = xcalloc_array(count, sizeof(u32));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	while (differing) {
		int shift = __builtin_ctzll(differing);
		u32 *sorted = spare;

		sort_by_digit(keys, shift, order, sorted, count);
		spare = order;
		order = sorted;
		differing &= ~((u64)(NR_DIGITS - 1) << shift);
	}
	return order;
}

static bool is_sorted(const u8 *items, size_t count, size_t size, sort_key *key,
		      const void *context)
{
	u64 previous = 0;

	for (size_t i = 0; i < count; i++) {
		u64 next = key(items + i * size, context);

		if (next < previous)
			return false;
		previous = next;
	}
	return true;
}

void sort_by_key(void *items, size_t count, size_t size, sort_key *key, const void *context)
{
	auto_free u32 *order = NULL;
	auto_free u8 *copy = NULL;
	u64 *keys, differing = 0;

	if (is_sorted(items, count, size, key, context))
		return;
	keys = xcalloc_array(count, sizeof(u64));
	for (size_t i = 0; i < count; i++) {
		keys[i] = key((u8 *)items + i * size, context);
		differing |= keys[i] ^ keys[0];
	}
	order = order_create(keys, count, differing);
	free(keys);
	copy = memcpy(xcalloc_array(count, size), items, count * size);
	for (size_t i = 0; i < count; i++)
		memcpy((u8 *)items + i * size, copy + order[i] * size, size);
}
