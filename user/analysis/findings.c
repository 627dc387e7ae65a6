// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/delays.h"
#include "analysis/findings.h"

/* Percentages of the elapsed time. */
#define LEAST_ALONE 10
#define LEAST_WAIT 5
#define LEAST_SERIAL 50
/* A driver that starts its next job overlaps with the last one a little. */
#define SERIAL_SLACK 0.03
/* Threads waiting for each CPU, on average. */
#define LEAST_QUEUE 0.5

struct builder {
	struct selection *selection;
	struct findings *findings;
	u64 cpus;
	struct map alone; /* from a scope's place and a step's name to a time */
};

static void offer(struct builder *builder, u32 place, u64 ns, double least, struct finding finding)
{
	struct findings *list = &builder->findings[place];
	size_t at = list->count;

	finding.measure = measure_of_elapsed(selection_scope(builder->selection, place), ns);
	finding.rank = finding.rank ?: ns;
	if (!ns || finding.measure.latency < least)
		return;
	list->count = MIN(at + 1, MAX_FINDINGS);
	for (; at && list->at[at - 1].rank < finding.rank; at--)
		if (at < MAX_FINDINGS)
			list->at[at] = list->at[at - 1];
	if (at < MAX_FINDINGS)
		list->at[at] = finding;
}

static void add_alone(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	u64 ns = slice_alone_ns(slice), key;

	if (!ns)
		return;
	key = (u64)(builder->selection->place[slice->account->label.scope] - 1) << 32 |
	      names_step(&builder->selection->names, slice->account)->name;
	map_set(&builder->alone, key, map_get(&builder->alone, key) + ns);
}

/* A step cannot have run alone for longer than anything did. */
static bool may_have_run_alone(const struct selection *selection)
{
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct scope *scope = selection_scope(selection, place);

		if (scope->levels.count > 1 &&
		    measure_of_elapsed(scope, scope->levels.at[1]).latency >= LEAST_ALONE)
			return true;
	}
	return false;
}

static void find_alone(struct builder *builder)
{
	if (may_have_run_alone(builder->selection))
		selection_for_each_account(builder->selection, add_alone, builder);
	map_for_each(slot, &builder->alone)
		offer(builder, slot->key >> 32, slot->value, LEAST_ALONE,
		      (struct finding){ .kind = FINDING_ALONE, .name = (u32)slot->key });
	map_deinit(&builder->alone);
}

static void find_serial(struct builder *builder, u32 place)
{
	const u64_vec *levels = &selection_scope(builder->selection, place)->levels;
	u64 single = levels->count > 1 ? levels->at[1] : 0, more = 0;

	for (size_t k = 2; k < levels->count; k++)
		more += levels->at[k];
	if (ratio(more, single) <= SERIAL_SLACK)
		offer(builder, place, single, LEAST_SERIAL,
		      (struct finding){ .kind = FINDING_SERIAL, .wholly = !more, .rank = ~0ULL });
}

/* @rows are those of one scope, the longest first. */
static void offer_waits(struct builder *builder, const struct wait_row *rows, size_t count)
{
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		const struct wait_row *longest = NULL;
		u64 total = 0;

		for (const struct wait_row *row = rows; row < rows + count; row++) {
			if (row->key.cause != cause || row->key.comm == NAME_IDLE)
				continue;
			longest = longest ?: row;
			total += row->measure.weight.wall_ns;
		}
		if (longest)
			offer(builder, rows->key.place, total, LEAST_WAIT,
			      (struct finding){
				      .kind = FINDING_WAIT,
				      .name = longest->key.comm,
				      .waker = longest->key.waker,
				      .cause = cause,
				      .wholly =
					      ratio(longest->measure.weight.wall_ns, total) > 0.95,
			      });
	}
}

static void find_waits(struct builder *builder)
{
	wait_row_vec rows = {};

	waits_find(builder->selection, &(struct wait_options){}, &rows);
	for (size_t first = 0, end = 0; first < rows.count; first = end) {
		while (end < rows.count && rows.at[end].key.place == rows.at[first].key.place)
			end++;
		offer_waits(builder, rows.at + first, end - first);
	}
	vec_deinit(&rows);
}

static void find_crowds(struct builder *builder)
{
	delay_row_vec rows = {};

	delays_find(builder->selection, &rows);
	vec_for_each(row, &rows) {
		struct delay_row sum;

		if (row > rows.at && row->place == row[-1].place)
			continue;
		sum = delays_of_scope(&rows, row);
		if (sum.queued >= MAX(LEAST_QUEUE * (double)builder->cpus, 1))
			offer(builder, row->place, sum.total_ns, 0,
			      (struct finding){ .kind = FINDING_CROWDED,
						.queued = sum.queued,
						.rank = sum.total_ns / builder->cpus });
	}
	vec_deinit(&rows);
}

struct findings *findings_create(struct selection *selection)
{
	struct builder builder = {
		.selection = selection,
		.findings = xcalloc_array(selection->scopes.count, sizeof(struct findings)),
		.cpus = strtoull(recording_info(selection->rec, "cpus"), NULL, 10),
	};

	if (selection->rec->weights == WEIGHTS_CPU)
		return builder.findings;
	if (builder.cpus != 1) {
		find_alone(&builder);
		for (u32 place = 0; place < selection->scopes.count; place++)
			find_serial(&builder, place);
	}
	find_waits(&builder);
	if (builder.cpus)
		find_crowds(&builder);
	return builder.findings;
}
