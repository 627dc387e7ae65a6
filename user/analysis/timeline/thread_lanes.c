// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/thread_lanes.h"

#define MAX_LANES 64	     /* of one scope */
#define MAX_LANES_IN_ALL 512 /* but each scope gets one */
#define LEAST_CELLS 20	     /* of one lane, as is the next */
#define MAX_CELLS 4000
#define LEAST_CELL_NS 10000

struct builder {
	struct selection *selection;
	struct scope_lanes *all;
	struct map index; /* from a place and a thread's id, to its lane + 1 */
};

static u32 place_of(const struct builder *builder, const struct account *account)
{
	return builder->selection->place[account->label.scope] - 1;
}

static u64 key_of(const struct builder *builder, const struct account *account)
{
	return (u64)place_of(builder, account) << 32 | account->label.tid;
}

static struct thread_lane *lane_of(const struct builder *builder, const struct account *account)
{
	u32 number = account && selection_has_account(builder->selection, account) ?
			     map_get(&builder->index, key_of(builder, account)) :
			     0;

	return number ? &builder->all[place_of(builder, account)].lanes.at[number - 1] : NULL;
}

static void add_account(struct builder *builder, const struct account *account)
{
	struct scope_lanes *scope = &builder->all[place_of(builder, account)];
	struct thread_lane *lane = lane_of(builder, account);

	if (!lane) {
		lane = vec_push(&scope->lanes);
		*lane = (struct thread_lane){ .account = account };
		map_set(&builder->index, key_of(builder, account), scope->lanes.count);
	}
	if (account->label.opened >= lane->account->label.opened)
		lane->account = account;
	lane->rank_ns += account->total.cpu_ns + (account->waits ? account->waits->delay_ns : 0);
}

static void find_threads(struct builder *builder)
{
	struct selection *selection = builder->selection;
	const struct recording *rec = selection->rec;
	auto_free bool *is_build = xcalloc_array(rec->scopes.count, sizeof(bool));

	vec_for_each(account, &rec->accounts)
		if (selection_has_account(selection, account))
			is_build[account->label.scope] |=
				names_step(&selection->names, account)->kind == STEP_DRIVER;
	vec_for_each(account, &rec->accounts)
		if (selection_has_account(selection, account) && !is_build[account->label.scope])
			add_account(builder, account);
	for (size_t number = 0; builder->index.count && number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);
		struct thread_lane *lane =
			wait_is_for_lock(rec, wait) ?
				lane_of(builder, &rec->accounts.at[wait->account]) :
				NULL;

		if (lane)
			lane->rank_ns += sleep_length(rec, wait);
	}
}

static int busiest_first(const void *left, const void *right)
{
	const struct thread_lane *a = left, *b = right;

	return COMPARE(b->rank_ns, a->rank_ns) ?: COMPARE(a->account, b->account);
}

static int by_name(const void *left, const void *right, void *rec)
{
	const struct thread_lane *a = left, *b = right;

	return strcmp(recording_string(rec, a->account->label.comm),
		      recording_string(rec, b->account->label.comm)) ?:
		       COMPARE(a->account->label.tid, b->account->label.tid);
}

/* Returns how many stay. */
static size_t keep_busiest(struct builder *builder)
{
	size_t nr_scopes = builder->selection->scopes.count, kept = 0;
	size_t most = MIN(howmany(MAX_LANES_IN_ALL, MAX(nr_scopes, 1)), MAX_LANES);

	map_clear(&builder->index);
	for (struct scope_lanes *scope = builder->all; scope < builder->all + nr_scopes; scope++) {
		vec_sort(&scope->lanes, busiest_first);
		scope->nr_threads = scope->lanes.count;
		kept += scope->lanes.count = MIN(scope->lanes.count, most);
		if (scope->lanes.count)
			qsort_r(scope->lanes.at, scope->lanes.count, sizeof(*scope->lanes.at),
				by_name, (void *)builder->selection->rec);
		vec_for_each(lane, &scope->lanes)
			map_set(&builder->index, key_of(builder, lane->account),
				lane - scope->lanes.at + 1);
	}
	return kept;
}

static enum lane_state state_of(const struct recording *rec, const struct sample_labels *labels)
{
	if (labels->source != SOURCE_BLOCKED)
		return labels->source == SOURCE_ON_CPU ? LANE_RUNNING : LANE_RUNNABLE;
	if (object_is_lock(rec, labels->object))
		return LANE_LOCK;
	return labels->cause == CAUSE_DISK ? LANE_DISK : LANE_ASLEEP;
}

static void spread_wait(const struct builder *builder, struct thread_lane *lane,
			const struct weighted_sample *part, enum lane_state state)
{
	const struct sample_labels *labels = &part->labels;
	const struct scope_lanes *scope = &builder->all[labels->place];
	u64 origin = builder->selection->stretches[labels->place].start;
	u64 end = part->time - MIN(origin, part->time),
	    start = end - MIN(part->weight.wall_ns, end);
	u32 object = builder->selection->rec->wait_objects.at[labels->object].name;

	for (u64 at = start / scope->cell_ns; at < scope->nr_cells && at * scope->cell_ns < end;
	     at++) {
		u64 ns = overlap(start, end, at * scope->cell_ns, (at + 1) * scope->cell_ns);
		struct lane_cell *cell = &lane->cells[at];

		cell->ns[state] += ns;
		if (ns <= cell->wait_ns)
			continue;
		cell->wait_ns = ns;
		cell->object = object ?: labels->syscall == SYSCALL_UNSAMPLED ? 0 : labels->syscall;
		cell->culprit = labels->holder ?: labels->behind;
	}
}

static void add_part(const struct weighted_sample *part, void *context)
{
	const struct builder *builder = context;
	struct thread_lane *lane = lane_of(builder, part->labels.account);
	enum lane_state state = state_of(builder->selection->rec, &part->labels);

	if (!lane)
		return;
	lane->ns[state] += state == LANE_RUNNING ? part->weight.cpu_ns : part->weight.wall_ns;
	if (part->wait)
		spread_wait(builder, lane, part, state);
	else if (state == LANE_RUNNING && !part->labels.reach &&
		 part->labels.bucket < builder->all[part->labels.place].nr_cells)
		lane->cells[part->labels.bucket].ns[state] += part->weight.cpu_ns;
}

struct scope_lanes *thread_lanes_create(struct selection *selection, size_t most_cells,
					bool with_waits)
{
	auto_free u64 *widths = xcalloc_array(selection->scopes.count, sizeof(u64));
	struct builder builder = { selection, .all = xcalloc_array(selection->scopes.count,
								   sizeof(struct scope_lanes)) };
	struct query query = { SOURCE_ON_CPU | (with_waits ? SOURCE_BLOCKED | SOURCE_RUNNABLE : 0),
			       { { KEY_TIME, KEY_HOLDER, KEY_BEHIND }, with_waits ? 3 : 1 },
			       METRICS_OF_TIME,
			       .grid.widths = widths };
	size_t nr_lanes, each;

	find_threads(&builder);
	nr_lanes = keep_busiest(&builder);
	each = MIN(MAX(most_cells / MAX(nr_lanes, 1), LEAST_CELLS), MAX_CELLS);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		struct scope_lanes *scope = &builder.all[place];
		u64 elapsed_ns = selection->stretches[place].elapsed_ns;

		scope->cell_ns = widths[place] = MAX(howmany(elapsed_ns, each), LEAST_CELL_NS);
		scope->nr_cells = MAX(howmany(elapsed_ns, scope->cell_ns), 1);
		vec_for_each(lane, &scope->lanes)
			lane->cells = xcalloc_array(scope->nr_cells, sizeof(*lane->cells));
	}
	if (nr_lanes)
		query_for_each(selection, &query, add_part, NULL, &builder);
	map_deinit(&builder.index);
	return builder.all;
}

void thread_lanes_destroy(struct scope_lanes *all, const struct selection *selection)
{
	for (u32 place = 0; place < selection->scopes.count; place++) {
		vec_for_each(lane, &all[place].lanes)
			free(lane->cells);
		vec_deinit(&all[place].lanes);
	}
	free(all);
}
