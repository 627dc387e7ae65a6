// SPDX-License-Identifier: GPL-2.0-only
#include "store/samples.h"
#include "util/map.h"

#define BATCH 128
/* In a word of a column: the bits that say that a number goes on in the next byte. */
#define CONTINUED 0x8080808080808080ULL

enum column {
	COLUMN_ACCOUNT,
	COLUMN_TIME,
	COLUMN_CPU,
	COLUMN_PARALLELISM,
	COLUMN_CPU_WEIGHT,
	COLUMN_WALL_WEIGHT,
	COLUMN_STACK,
	COLUMN_SYSCALL,	 /* left out if no sample has one, and the next is */
	COLUMN_HARDWARE, /* every sample of a recording has one, or none has */
	NR_COLUMNS
};

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)left, *(const u64 *)right);
}

static size_t run_of_account(const struct sample *samples, size_t count)
{
	size_t run = 1;

	while (run < count && samples[run].account == samples->account)
		run++;
	return run;
}

/* A counting sort, since there are far fewer accounts than samples. */
u32 *samples_order(const struct sample *samples, size_t count)
{
	u32 *order = xcalloc_array(count, sizeof(u32));
	struct map places = {};
	u64_vec accounts = {};
	u64 next = 1;

	for (size_t i = 0, run; i < count; i += run) {
		u64 seen = map_get(&places, samples[i].account);

		run = run_of_account(samples + i, count - i);
		if (!seen)
			*vec_push(&accounts) = samples[i].account;
		map_set(&places, samples[i].account, seen + run);
	}
	vec_sort(&accounts, compare_numbers);
	vec_for_each(account, &accounts) {
		u64 seen = map_get(&places, *account);

		map_set(&places, *account, next);
		next += seen;
	}
	for (size_t i = 0; i < count;) {
		u64 account = samples[i].account, place = map_get(&places, account);

		for (size_t run = run_of_account(samples + i, count - i); run; run--)
			order[place++ - 1] = i++;
		map_set(&places, account, place);
	}
	map_deinit(&places);
	vec_deinit(&accounts);
	return order;
}

/*
 * One account's samples differ little from one to the next, and a column compresses as one. The
 * timer's jitter shows in the time and in both weights alike, so only the CPU weight carries it.
 */
void samples_encode(const struct sample *samples, size_t count, byte_vec *body)
{
	auto_free u32 *order = samples_order(samples, count);
	byte_vec columns[NR_COLUMNS] = {};
	u8 *ends[NR_COLUMNS];
	u64 previous[NR_COLUMNS] = {}, ran_us = 0;
	int nr_columns = count && samples->hardware ? NR_COLUMNS : COLUMN_SYSCALL;

	for (int column = 0; column < NR_COLUMNS; column++)
		ends[column] = vec_reserve(&columns[column], count * VARINT_MAX_BYTES);
	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = &samples[order[i]];
		u64 cpu_weight = weight_encode(sample->weight.cpu_ns);
		u64 ran_until_now = ran_us + weight_decode(cpu_weight) / 1000;
		const u64 values[NR_COLUMNS] = {
			[COLUMN_ACCOUNT] = sample->account,
			[COLUMN_TIME] = sample->time / 1000 - ran_until_now,
			[COLUMN_CPU] = sample->cpu,
			[COLUMN_PARALLELISM] = sample->parallelism,
			[COLUMN_CPU_WEIGHT] = cpu_weight,
			[COLUMN_WALL_WEIGHT] = cpu_weight - weight_encode(sample->weight.wall_ns),
			[COLUMN_STACK] = sample->stack,
			[COLUMN_SYSCALL] = sample->syscall,
		};

		ran_us = ran_until_now;
		if (sample->syscall)
			nr_columns = MAX(nr_columns, COLUMN_HARDWARE);
#pragma GCC unroll 8
		for (int column = 0; column < COLUMN_HARDWARE; column++) {
			ends[column] = varint_write(
				ends[column], zigzag_encode(values[column] - previous[column]));
			previous[column] = values[column];
		}
	}
	for (size_t i = 0; nr_columns > COLUMN_HARDWARE && i < count; i++) {
		u64 id = samples[order[i]].hardware;

		ends[COLUMN_HARDWARE] = varint_write(ends[COLUMN_HARDWARE],
						     zigzag_encode(id - previous[COLUMN_HARDWARE]));
		previous[COLUMN_HARDWARE] = id;
	}
	bytes_put_varint(body, count);
	for (int column = 0; column < nr_columns; column++) {
		bytes_put_varint(body, ends[column] - columns[column].at);
		bytes_append(body, columns[column].at, ends[column] - columns[column].at);
	}
	for (int column = 0; column < NR_COLUMNS; column++)
		vec_deinit(&columns[column]);
}

void samples_measure_parts(const byte_vec *body, size_t sizes[SAMPLES_NR_PARTS])
{
	struct cursor in = cursor_over(body->at, body->count);
	size_t left = in.left;

	cursor_varint(&in);
	for (int column = 0; column < COLUMN_STACK; column++) {
		cursor_take(&in, cursor_varint(&in));
		if (column + 1 >= COLUMN_CPU_WEIGHT) {
			*sizes++ = left - in.left;
			left = in.left;
		}
	}
	*sizes = left;
}

/* Whether it has @count numbers and none is overlong. If not, it may still begin with so many. */
static bool is_plainly_sound(struct cursor column, u64 count)
{
	u64 found = 0, unfinished = 0;

	while (column.left >= sizeof(u64)) {
		u64 ends = ~cursor_u64(&column) & CONTINUED;

		if (!ends || unfinished + __builtin_ctzll(ends) / 8 >= VARINT_MAX_BYTES)
			return false;
		unfinished = __builtin_clzll(ends) / 8;
		found += (ends >> 7) * (CONTINUED >> 7) >> 56;
	}
	for (size_t i = 0; i < column.left; i++) {
		unfinished = column.at[i] & 0x80 ? unfinished + 1 : 0;
		found += !unfinished;
		if (unfinished >= VARINT_MAX_BYTES)
			return false;
	}
	return found >= count;
}

/* @latest is the value before the first, and becomes the last. */
static bool decode_column(struct cursor *column, u64 *latest, u64 *values, size_t count)
{
	struct cursor in = *column;
	u64 value = *latest, *end = values + count;

	/* Most columns have long runs in which little or nothing changes. */
	for (; end - values >= 8 && in.left >= 8; values += 8) {
		u64 word;

		memcpy(&word, in.at, sizeof(word));
		if (word & CONTINUED) {
			for (int i = 0; i < 8; i++)
				values[i] = value += zigzag_decode(cursor_varint(&in));
			continue;
		}
		if (word) {
			/* zigzag_decode() of each byte. */
			word = (word >> 1 & ~CONTINUED) ^ (word & CONTINUED >> 7) * 0xff;
#pragma GCC unroll 8
			for (int i = 0; i < 8; i++)
				values[i] = value += (s64)(word << (56 - 8 * i)) >> 56;
		} else {
#pragma GCC unroll 8
			for (int i = 0; i < 8; i++)
				values[i] = value;
		}
		cursor_take(&in, sizeof(word));
	}
	while (values < end)
		*values++ = value += zigzag_decode(cursor_varint(&in));
	*column = in;
	*latest = value;
	return !in.failed;
}

static bool is_unwanted(enum column column, u32 unwanted)
{
	static const u32 flags[NR_COLUMNS] = { [COLUMN_TIME] = SAMPLES_NO_TIMES,
					       [COLUMN_CPU] = SAMPLES_NO_CPUS,
					       [COLUMN_STACK] = SAMPLES_NO_STACKS };

	return unwanted & flags[column];
}

bool samples_decode(struct cursor *in, u32 unwanted, sample_batch_visitor *visit, void *context)
{
	u64 left = cursor_varint(in), latest[NR_COLUMNS] = {}, values[NR_COLUMNS][BATCH];
	struct cursor columns[NR_COLUMNS];
	struct sample samples[BATCH];
	bool decodes[NR_COLUMNS] = {};
	u64 ran_us = 0;

	for (int column = 0; column < NR_COLUMNS; column++) {
		if (column < COLUMN_SYSCALL || in->left) {
			columns[column] = cursor_take(in, cursor_varint(in));
			decodes[column] = !is_unwanted(column, unwanted) ||
					  !is_plainly_sound(columns[column], left);
		}
		if (!decodes[column])
			memset(values[column], 0, sizeof(values[column]));
	}
	for (size_t count; left && !in->failed; left -= count) {
		count = MIN(left, BATCH);
		for (int column = 0; column < NR_COLUMNS; column++)
			if (decodes[column])
				in->failed |= !decode_column(&columns[column], &latest[column],
							     values[column], count);
		for (size_t i = 0; i < count; i++) {
			u64 cpu_weight = values[COLUMN_CPU_WEIGHT][i];

			ran_us += weight_decode(cpu_weight) / 1000;
			samples[i] = (struct sample){
				.account = values[COLUMN_ACCOUNT][i],
				.time = (values[COLUMN_TIME][i] + ran_us) * 1000,
				.weight.wall_ns =
					weight_decode(cpu_weight - values[COLUMN_WALL_WEIGHT][i]),
				.weight.cpu_ns = weight_decode(cpu_weight),
				.stack = values[COLUMN_STACK][i],
				.parallelism = values[COLUMN_PARALLELISM][i],
				.cpu = values[COLUMN_CPU][i],
				.syscall = values[COLUMN_SYSCALL][i],
				.hardware = values[COLUMN_HARDWARE][i],
			};
		}
		if (!in->failed)
			visit(samples, count, context);
	}
	return !in->failed;
}
