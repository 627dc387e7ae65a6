// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/span_input.h"

#define MAX_WAITS 500000

struct first_waits {
	struct wait_sieve sieve;
	u64 count;
};

static bool is_among_first(struct wait_sieve *sieve, const struct wait *wait)
{
	return ++container_of(sieve, struct first_waits, sieve)->count <= MAX_WAITS;
}

static bool is_share_among_first(struct wait_sieve *sieve, const struct delay_share *share)
{
	return is_among_first(sieve, NULL);
}

bool span_input_open(struct input *input)
{
	struct first_waits first = { .sieve = { is_among_first, is_share_among_first } };

	input->wants = WANT_TIME;
	input->sieve = &first.sieve;
	input_open(input, true);
	input->sieve = NULL;
	return first.count <= MAX_WAITS;
}

void span_input_read_again(struct input *input, struct span_coverage *coverage)
{
	input->sieve = &coverage->sieve;
	input_read_again(input, input->rec.how);
	input->sieve = NULL;
}

/* A stretch's idle time, and the number of running threads, follow from all the waits. */
void span_input_open_filtered(struct input *input)
{
	const struct filter *filter = &input->filter;
	struct span_coverage coverage;

	if (!filter->spans.given || filter->time.given || filter->parallelism.count) {
		input_open(input, true);
		return;
	}
	if (span_input_open(input))
		return;
	span_coverage_init_filtered(&coverage, &input->selection);
	span_input_read_again(input, &coverage);
	span_coverage_deinit(&coverage);
}
