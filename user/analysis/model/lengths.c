// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/lengths.h"

#define DIGIT_BITS 8

void lengths_add(struct lengths *lengths, u64 ns, u64 count)
{
	if (count == 1)
		*vec_push(&lengths->singles) = ns;
	else
		map_set(&lengths->repeated, ns, map_get(&lengths->repeated, ns) + count);
	lengths->count += count;
	lengths->longest = MAX(lengths->longest, count ? ns : 0);
}

void lengths_deinit(struct lengths *lengths)
{
	vec_deinit(&lengths->singles);
	map_deinit(&lengths->repeated);
}

/* Counts the lengths that begin with the digits found so far, by their next digit. */
struct digit_counts {
	u64 found;
	u32 shift;
	u64 at[1 << DIGIT_BITS];
};

static void count_digit(u64 ns, u64 count, void *context)
{
	struct digit_counts *counts = context;
	u64 digit = (ns ^ counts->found) >> counts->shift;

	if (digit < ARRAY_SIZE(counts->at))
		counts->at[digit] += count;
}

/* A radix selection: each pass finds one digit of the answer, from the highest down. */
u64 lengths_at_rank(const struct lengths *lengths, u64 rank)
{
	u32 bits = roundup(64 - __builtin_clzll(lengths->longest | 1), DIGIT_BITS);
	u64 found = 0;

	for (; bits; bits -= DIGIT_BITS) {
		struct digit_counts counts = { found, .shift = bits - DIGIT_BITS };
		u64 digit = 0;

		lengths_for_each(lengths, count_digit, &counts);
		for (; digit + 1 < ARRAY_SIZE(counts.at) && rank > counts.at[digit]; digit++)
			rank -= counts.at[digit];
		found |= digit << counts.shift;
	}
	return found;
}

u64 lengths_permille(const struct lengths *lengths, u64 permille)
{
	u64 rank = lengths->count - scale(lengths->count, 1000 - permille, 1000);

	return rank ? lengths_at_rank(lengths, rank) : 0;
}

struct count_above {
	u64 ns;
	u64 count;
};

static void count_if_above(u64 ns, u64 count, void *context)
{
	struct count_above *above = context;

	above->count += ns > above->ns ? count : 0;
}

u64 lengths_count_above(const struct lengths *lengths, u64 ns)
{
	struct count_above above = { .ns = ns };

	lengths_for_each(lengths, count_if_above, &above);
	return above.count;
}

struct length_cut lengths_cut(const struct lengths *lengths, u64 count)
{
	u64 ns;

	count = MIN(count, lengths->count);
	if (!count)
		return (struct length_cut){ .ns = ~0ULL };
	ns = lengths_at_rank(lengths, lengths->count - count + 1);
	return (struct length_cut){ ns, count - lengths_count_above(lengths, ns) };
}
