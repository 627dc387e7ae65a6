// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/sample.h"
#include "symbols/arch.h"

static const u8 perf_numbers[ARCH_NR_REGS] = ARCH_PERF_REGS;

u64 perf_sample_reg_bit(int number)
{
	return 1ULL << perf_numbers[number];
}

u64 perf_sample_regs_mask(void)
{
	u64 mask = 0;

	for (int i = 0; i < ARCH_NR_REGS; i++)
		mask |= 1ULL << perf_numbers[i];
	return mask;
}

static bool has_regs(const struct perf_record *record)
{
	u64 needed = 1ULL << perf_numbers[ARCH_REG_PC] | 1ULL << perf_numbers[ARCH_REG_SP];

	return (record->regs_mask & needed) == needed;
}

u64 perf_sample_reg(const struct perf_record *record, int number)
{
	u64 bit = 1ULL << perf_numbers[number];
	struct cursor regs = record->user_regs;

	cursor_take(&regs, __builtin_popcountll(record->regs_mask & (bit - 1)) * sizeof(u64));
	return record->regs_mask & bit ? cursor_u64(&regs) : 0;
}

/* A call chain is cut into contexts by marker values. */
static u16 add_context(byte_vec *batch, struct cursor chain, u64 wanted)
{
	u64 context = 0;
	u16 count = 0;

	while (chain.left && count < WPLAT_MAX_FRAMES) {
		u64 address = cursor_u64(&chain);

		if (address >= (u64)PERF_CONTEXT_MAX) {
			context = address;
		} else if (context == wanted && address) {
			bytes_append(batch, &address, sizeof(address));
			count++;
		}
	}
	return count;
}

static u16 add_word(byte_vec *batch, u64 word)
{
	bytes_append(batch, &word, sizeof(word));
	return 1;
}

void perf_sample_add(byte_vec *batch, const struct perf_record *record,
		     const struct wplat_stamp *stamps, unsigned int nr_stamps)
{
	bool user = (record->header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	struct wplat_record_sample sample = {
		.header = { .type = WPLAT_RECORD_SAMPLE, .time = record->time },
		.pid = record->pid,
		.tid = record->tid,
		.nr_stamps = nr_stamps,
		.cpu = record->cpu == PERF_NO_CPU ? 0 : record->cpu,
	};
	size_t start = batch->count;

	bytes_append(batch, &sample, sizeof(sample));
	bytes_append(batch, stamps, nr_stamps * sizeof(*stamps));
	if (!user)
		sample.nr_kernel = add_context(batch, record->callchain, PERF_CONTEXT_KERNEL) ?:
					   add_word(batch, record->ip);
	sample.nr_user = add_context(batch, record->callchain, PERF_CONTEXT_USER);
	if (!sample.nr_user && (user || has_regs(record)))
		sample.nr_user =
			add_word(batch, user ? record->ip : perf_sample_reg(record, ARCH_REG_PC));
	if (has_regs(record)) {
		while (sample.nr_regs < ARCH_NR_REGS)
			sample.nr_regs += add_word(batch, perf_sample_reg(record, sample.nr_regs));
		sample.stack_bytes = record->user_stack.left & ~7UL;
		bytes_append(batch, record->user_stack.at, sample.stack_bytes);
	}
	/* perf's default limit is the same, for both halves together. */
	if (sample.nr_kernel + sample.nr_user >= WPLAT_MAX_FRAMES)
		sample.header.flags =
			sample.nr_user > 1 ? WPLAT_SAMPLE_USER_CUT : WPLAT_SAMPLE_KERNEL_CUT;
	sample.header.size = batch->count - start;
	memcpy(batch->at + start, &sample, sizeof(sample));
}
