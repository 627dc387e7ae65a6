// SPDX-License-Identifier: GPL-2.0-only
/* Reads checkpoints, adds them up and prints the sums. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

static const char *const loss_names[WPLAT_NR_LOSSES] = {
	"sample",  "event", "nested",	"account", "thread", "scope",
	"sampler", "wait",  "throttle", "file",	   "span",
};

static const char *const reason_names[WPLAT_REASON_UNKNOWN] = {
	"runnable", "disk", "timer", "task", "interrupt",
};

struct scope {
	bool seen;
	__u64 elapsed;			   /* from its two times */
	__u64 idle, busy, level_cpu, peak; /* from its levels */
	__u64 wall, cpu, unaccounted;	   /* from its accounts */
	__u64 gaps[WPLAT_NR_REASONS];	   /* likewise */
	__u64 worst; /* the widest gap between wall and busy at any checkpoint */
};

/* Makes room for @index in an array of *@count elements. New ones are zero. */
static void *grow(void *array, size_t *count, size_t index, size_t size)
{
	if (index < *count)
		return array;
	array = reallocarray(array, 2 * index + 1, size);
	if (!array)
		err(1, "totals");
	memset(array + *count * size, 0, (2 * index + 1 - *count) * size);
	*count = 2 * index + 1;
	return array;
}

static void take_scope(const struct wplat_record_scope *record)
{
	const __u64 *levels = (const void *)(record + 1);
	struct scope *scope;

	rec.scopes = grow(rec.scopes, &rec.nr_scopes, record->scope, sizeof(*scope));
	scope = &rec.scopes[record->scope];
	if (scope->seen == !!(record->header.flags & WPLAT_TOTALS_FIRST))
		errx(1, "scope %u does not have exactly one first record", record->scope);
	scope->seen = true;
	scope->elapsed = record->header.time - record->began;
	scope->idle += levels[0];
	for (__u32 k = 1; k < record->nr_levels; k++) {
		scope->busy += levels[k];
		scope->level_cpu += k * levels[k];
		if (k > scope->peak)
			scope->peak = k;
	}
}

/* An account's waits are totals since it was opened. */
static void take_waits(struct scope *scope, const struct wplat_record_account *record)
{
	struct wplat_waits *before;

	rec.waited = grow(rec.waited, &rec.nr_waited, record->account, sizeof(*rec.waited));
	before = &rec.waited[record->account];
	for (int i = 0; i < WPLAT_NR_REASONS; i++) {
		if (record->waits.gap_ns[i] < before->gap_ns[i])
			errx(1, "the gaps of account %llu have shrunk", record->account);
		scope->gaps[i] += record->waits.gap_ns[i] - before->gap_ns[i];
	}
	for (int i = 0; i < WPLAT_NR_DELAYS; i++)
		rec.delays += record->waits.delays[i] - before->delays[i];
	*before = record->waits;
}

static void take_account(const struct wplat_record_account *record)
{
	if (record->scope >= rec.nr_scopes || !rec.scopes[record->scope].seen)
		errx(1, "an account came before its scope, %u", record->scope);
	rec.scopes[record->scope].wall += record->wall_ns;
	rec.scopes[record->scope].cpu += record->cpu_ns;
	if (!record->account)
		rec.scopes[record->scope].unaccounted += record->wall_ns;
	take_waits(&rec.scopes[record->scope], record);
}

static void take_checkpoint(const struct wplat_record_checkpoint *record)
{
	for (size_t i = 0; i < rec.nr_scopes; i++) {
		struct scope *scope = &rec.scopes[i];
		__u64 gap = llabs((__s64)(scope->wall - scope->busy));

		if (gap > scope->worst)
			scope->worst = gap;
	}
	memcpy(rec.losses, record + 1, sizeof(rec.losses));
	rec.final = record->header.flags & WPLAT_CHECKPOINT_FINAL;
	rec.checkpoints++;
}

static int read_totals(size_t size)
{
	static __u64 buffer[1024];
	int fault = begin_fault();
	ssize_t done = read(rec.fd, buffer, size < sizeof(buffer) ? size : sizeof(buffer));

	end_fault(fault);
	if (done <= 0)
		return done ? errno : ENODATA;
	for (ssize_t at = 0; at < done;) {
		const struct wplat_record *record = (void *)buffer + at;

		check_record(record, done - at);
		if (record->type == WPLAT_RECORD_SCOPE)
			take_scope((const void *)record);
		else if (record->type == WPLAT_RECORD_ACCOUNT)
			take_account((const void *)record);
		else if (record->type == WPLAT_RECORD_CHECKPOINT)
			take_checkpoint((const void *)record);
		else
			errx(1, "read() gave a record of type %u", record->type);
		at += record->size;
	}
	return 0;
}

/* Buffers of all sizes leave the checkpoint half done at all points, while its threads run on. */
int read_checkpoint(void)
{
	int error = 0;

	for (__u64 before = rec.checkpoints; !error && rec.checkpoints == before;)
		error = read_totals(WPLAT_READ_MIN(rec.nr_rings) + random_below(4096));
	return error;
}

int step_read(char *words)
{
	return read_totals(next_number(&words));
}

static void print_scope(const struct scope *scope)
{
	printf("{\"elapsed\": %llu, \"idle\": %llu, \"busy\": %llu, \"level_cpu\": %llu, "
	       "\"peak\": %llu, \"wall\": %llu, \"cpu\": %llu, \"unaccounted\": %llu, "
	       "\"worst\": %llu, \"gaps\": {",
	       scope->elapsed, scope->idle, scope->busy, scope->level_cpu, scope->peak, scope->wall,
	       scope->cpu, scope->unaccounted, scope->worst);
	for (size_t i = 0; i < ARRAY_SIZE(reason_names); i++)
		printf("%s\"%s\": %llu", i ? ", " : "", reason_names[i], scope->gaps[i]);
	printf("}}");
}

int step_finish(char *words)
{
	const char *comma = "";

	/* The first may have begun before STOP. */
	for (int i = 0; i < 2 && !rec.final; i++) {
		int error = read_checkpoint();

		if (error)
			return error;
	}
	if (!rec.final || read_totals(PAGE) != ENODATA)
		return EINPROGRESS;
	drain_rings();
	printf(", \"checkpoints\": %llu, \"events\": %llu, \"samples\": %llu, "
	       "\"sampled_wall\": %llu, \"lowest_stamp\": %llu, \"highest_stamp\": %llu",
	       rec.checkpoints, rec.events, rec.samples, rec.sampled_wall, rec.lowest_stamp,
	       rec.highest_stamp);
	printf(", \"waits\": %llu, \"waits_with_waker\": %llu, \"waits_with_stack\": %llu",
	       rec.waits, rec.waits_with_waker, rec.waits_with_stack);
	printf(", \"delays\": %llu", rec.delays);
	printf(", \"spans\": %llu", rec.spans);
	printf(", \"files\": %llu", rec.files);
	for (int i = 0; i < WPLAT_NR_LOSSES; i++)
		printf(", \"lost_%s\": %llu", loss_names[i], rec.losses[i]);
	printf(", \"scopes\": [");
	for (size_t i = 0; i < rec.nr_scopes; i++) {
		if (!rec.scopes[i].seen)
			continue;
		printf("%s", comma);
		print_scope(&rec.scopes[i]);
		comma = ", ";
	}
	printf("]");
	return 0;
}
