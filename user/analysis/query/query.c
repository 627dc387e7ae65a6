// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/balance.h"
#include "analysis/query/culprits.h"
#include "analysis/query/on_cpu.h"
#include "analysis/query/query.h"
#include "analysis/query/span_windows.h"

struct scan {
	struct selection *selection;
	const struct query *query;
	const struct grid *grid;       /* or NULL */
	bool filters;		       /* by more than scope and time */
	struct cells *cells;	       /* by place */
	struct scope_balance *buckets; /* by place, if each bucket is balanced */
	bool measures; /* the balances are being filled, so nothing can be fitted yet */
	weighted_sample_visitor *visit;
	void *context;
};

static inline bool takes(const struct scan *scan, const struct weighted_sample *sample)
{
	return !scan->filters || matcher_takes(&scan->selection->matcher, sample);
}

static void give(const struct weighted_sample *sample, void *context)
{
	const struct scan *scan = context;

	if (takes(scan, sample))
		scan->visit(sample, scan->context);
}

/* It takes the source of its thread's time on a CPU, so that the two share a row. */
static void give_charged_gap(const struct weighted_sample *gap, void *context)
{
	const struct scan *scan = context;
	struct weighted_sample sample = *gap;

	if (!takes(scan, gap))
		return;
	if (gap->labels.account)
		sample = (struct weighted_sample){ .labels = gap->labels,
						   .stand_in = NAME_IDLE,
						   .time = gap->time,
						   .idle_ns = gap->weight.wall_ns };
	sample.labels.source = gap->labels.account ? SOURCE_ON_CPU : SOURCE_IDLE;
	scan->visit(&sample, scan->context);
}

void query_charge_idle_to_steps(struct query *query, const struct selection *selection)
{
	const struct key_list *keys = &query->keys;

	if (!key_list_has(keys, KEY_STEP) || key_list_has(keys, KEY_TIME) ||
	    key_list_has(keys, KEY_CPU) || filter_needs_code(selection->filter) ||
	    selection->filter->spans.given || selection->rec->weights != WEIGHTS_LEDGER)
		return;
	query->metrics |= METRIC_BIT(METRIC_IDLE);
	query->gaps_by_thread = true;
	query->gap_rule = GAP_TO_OWNER;
}

void scan_fit(const struct scan *scan, const struct sample_labels *labels, struct weight *weight)
{
	struct scope_balance *buckets = scan->buckets ? &scan->buckets[labels->place] : NULL;

	if (buckets)
		balance_fit(&buckets->at[labels->bucket - buckets->cells.first_bucket + 1], weight);
	else if (selection_cuts(scan->selection, labels->place))
		balance_fit(&scan->selection->balances[labels->place].at[1], weight);
}

/* A stretch has three cells: before it, inside and after. */
static inline u32 cell_of_stretch(const struct cells *cells, u32 cell)
{
	return !!cell + (cell == cells->count - 1);
}

static void take_part(struct weighted_sample *part, void *context)
{
	const struct scan *scan = context;
	struct selection *selection = scan->selection;
	u32 place = part->labels.place, cell = part->labels.bucket, end = cell + part->labels.reach;
	const struct cells *cells = &scan->cells[place];

	if (scan->measures && scan->buckets)
		balance_add(&scan->buckets[place], cell, end, part->weight);
	if (scan->measures && !selection->settled)
		balance_add(&selection->balances[place], cell_of_stretch(cells, cell),
			    cell_of_stretch(cells, end), part->weight);
	if (!scan->visit || !cell || end >= cells->count - 1 || (scan->buckets && end > cell))
		return;
	if (!part->weight.wall_ns && !part->weight.cpu_ns &&
	    !(part->count && scan->query->metrics & METRIC_BIT(METRIC_SAMPLES)))
		return;
	part->labels.bucket = cells->first_bucket + cell - 1;
	if (!takes(scan, part))
		return;
	if (!scan->measures)
		scan_fit(scan, &part->labels, &part->weight);
	scan->visit(part, scan->context);
}

static void read_parts(struct scan *scan, bool measures)
{
	struct selection *selection = scan->selection;
	auto_free struct cells *cells = xcalloc_array(selection->scopes.count, sizeof(*cells));

	for (u32 place = 0; place < selection->scopes.count; place++) {
		cells[place] = cells_of_scope(selection, place, scan->grid);
		if (selection->balances)
			balance_rewind(&selection->balances[place]);
	}
	scan->cells = cells;
	scan->measures = measures;
	placement_for_each_part(selection, scan->grid, take_part, scan);
	scan->cells = NULL;
	if (measures && !selection->settled)
		selection_settle(selection);
	if (measures && scan->buckets)
		balances_settle(scan->buckets, selection);
}

void query_settle(struct selection *selection)
{
	struct query query = {};

	if (!selection->settled)
		read_parts(&(struct scan){ .selection = selection, .query = &query }, true);
}

/* Without @fit, each sample must be fitted as it is given, so they are read twice. */
static void give_placed(struct scan *scan, query_fitter *fit)
{
	struct scan first = *scan;

	first.visit = NULL;
	if (!fit && (scan->buckets || !scan->selection->settled))
		read_parts(&first, true);
	read_parts(scan, fit);
	if (fit && (scan->buckets || scan->selection->balances))
		fit(scan, scan->context);
}

/* The spans say how long their threads ran, so there is nothing to place or to fit. */
static void give_in_bucket(const struct weighted_sample *sample, void *context)
{
	const struct scan *scan = context;
	struct cells cells = cells_of_scope(scan->selection, sample->labels.place, scan->grid);
	struct weighted_sample placed = *sample;

	placed.labels.bucket =
		(MAX(MIN(sample->time - 1, cells.to - 1), cells.from) - cells.origin) / cells.width;
	placed.labels.bucket = MIN(placed.labels.bucket, cells.first_bucket + cells.count - 3);
	give(&placed, context);
}

static void give_on_cpu(struct scan *scan, query_fitter *fit)
{
	const struct key_list *keys = &scan->query->keys;
	struct selection *selection = scan->selection;
	weighted_sample_visitor *visit = scan->filters ? give : scan->visit;
	void *context = scan->filters ? scan : scan->context;
	bool needs_samples = scan->query->metrics & METRICS_OF_SAMPLES &&
			     !recording_account_counts(selection->rec);

	if (selection->filter->spans.given)
		span_windows_for_each_sample(selection, give_in_bucket, scan);
	else if (scan->grid || selection->balances)
		give_placed(scan, fit);
	else if (key_list_level(keys, keys->count) == KEY_OF_THREAD &&
		 filter_is_exact(selection->filter) && !needs_samples)
		on_cpu_for_each_account(selection, visit, context);
	else
		on_cpu_for_each_sample(selection, visit, context);
}

/* The time that has no thread. */
static void give_rest(struct scan *scan, u32 place, u32 bucket, struct weight unplaced, u64 idle_ns)
{
	struct weighted_sample sample = selection_idle_sample(scan->selection, place);
	const struct query *query = scan->query;

	sample.labels.bucket = bucket;
	sample.time = scan->selection->stretches[place].start;
	sample.weight.wall_ns = idle_ns;
	if (idle_ns && query->sources & SOURCE_IDLE && !query->gaps_by_thread &&
	    scan->selection->rec->weights != WEIGHTS_CPU)
		give(&sample, scan);
	sample.labels.source = SOURCE_ON_CPU;
	sample.stand_in = NAME_UNPLACED;
	sample.weight = unplaced;
	if ((unplaced.wall_ns || unplaced.cpu_ns) && query->sources & SOURCE_ON_CPU)
		give(&sample, scan);
}

static void give_rest_of_scope(struct scan *scan, u32 place)
{
	const struct stretch *stretch = &scan->selection->stretches[place];
	const struct scope_balance *balance = scan->buckets ? &scan->buckets[place] : NULL;

	if (!balance)
		give_rest(scan, place, 0, stretch->unplaced, stretch->idle_ns);
	for (u32 cell = 1; balance && cell + 1 < balance->cells.count; cell++)
		give_rest(scan, place, balance->cells.first_bucket + cell - 1,
			  balance->at[cell].unplaced, balance->at[cell].idle_ns);
}

static void give_waits(struct scan *scan)
{
	const struct query *query = scan->query;
	bool singly = query->single_delays || key_list_has(&query->keys, KEY_BEHIND);
	struct selection *selection = scan->selection;
	struct culprits culprits;

	culprits_init(&culprits, selection, &query->keys,
		      query->metrics & METRIC_BIT(METRIC_IDLE) ? give_charged_gap : give, scan);
	if (query->sources & SOURCE_IDLE && query->gaps_by_thread &&
	    !selection->filter->spans.given)
		off_cpu_for_each_gap(selection, query->gap_rule, culprits_divide, &culprits);
	culprits.visit = give;
	if (query->sources & SOURCE_BLOCKED)
		off_cpu_for_each_sleep(selection, culprits_divide, &culprits);
	if (query->sources & SOURCE_RUNNABLE)
		off_cpu_for_each_delay(selection,
				       singly				     ? DELAYS_SINGLY :
				       key_list_has(&query->keys, KEY_DELAY) ? DELAYS_BY_LENGTH :
									       DELAYS_BY_ACCOUNT,
				       culprits_divide, &culprits);
	culprits_deinit(&culprits);
}

static void add_serial(const struct sample *sample, void *context)
{
	struct selection *selection = context;
	u32 number = selection->place[selection->rec->accounts.at[sample->account].label.scope];

	if (number && (!selection_cuts(selection, number - 1) ||
		       (sample->time > selection->from && sample->time <= selection->to)))
		selection->stretches[number - 1].serial_events +=
			metric_serial(sample->weight.cpu_ns, sample->parallelism);
}

static void measure_serial(struct selection *selection)
{
	for (u32 place = 0; place < selection->scopes.count; place++)
		selection->stretches[place].serial_events = 0;
	recording_for_each_sample(selection->rec, add_serial, selection);
}

void query_for_each(struct selection *selection, const struct query *query,
		    weighted_sample_visitor *visit, query_fitter *fit, void *context)
{
	const struct filter *filter = selection->filter;
	struct scan scan = {
		.selection = selection,
		.query = query,
		.filters = filter->parallelism.count || filter_has_names(filter),
		.visit = visit,
		.context = context,
	};

	if (filter->spans.given)
		selection_spans(selection);
	if (query->metrics & METRIC_BIT(METRIC_SERIAL))
		measure_serial(selection);
	if (key_list_has(&query->keys, KEY_TIME)) {
		scan.grid = &query->grid;
		scan.buckets = query->balanced ? balances_create(selection, scan.grid) : NULL;
	}
	if (query->sources & SOURCE_ON_CPU)
		give_on_cpu(&scan, fit);
	query_settle(selection);
	for (u32 place = 0; place < selection->scopes.count; place++)
		give_rest_of_scope(&scan, place);
	balances_destroy(scan.buckets, selection);
	give_waits(&scan);
}
