// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/diff/diff.h"
#include "analysis/diff/gate.h"
#include "analysis/diff/slowdown.h"

/* These are parts of the earlier elapsed time. */
#define LEAST_DOUBTFUL 0.01
#define LEAST_CONTROL 0.002
#define NOTABLY_ADJUSTED 0.2
#define MOST 0.5
/* This is a part of the whole's change. */
#define LEAST_CULPRIT 0.1
#define DOUBTFUL_WHOLE_TAIL 0.15

const char *const change_verdict_names[] = { "noise", "doubtful", "faster", "slower" };

/* For one scope. */
struct judge {
	struct gate *gate;
	struct gate_scope scope;
	const struct series *first, *end;
	double whole_tail;
	double share;	      /* of the chance of a false alarm */
	observation_vec runs; /* those that have the scope, but for outliers */
	observation_vec row;
	struct slowdowns slowdowns;
};

/* Fills ->row, with 0 for a run that has no figure. */
static void observe(struct judge *judge, const struct series *series, bool cpu)
{
	const struct run_figure *figure = series->figures, *end = figure + series->nr_figures;

	judge->row.count = 0;
	vec_for_each(run, &judge->runs) {
		struct observation *each = vec_push(&judge->row);

		*each = (struct observation){ .run = run->run, .side = run->side };
		for (; figure < end && figure->run <= run->run; figure++)
			if (figure->run == run->run)
				each->value += (double)(cpu ? figure->cpu_ns : figure->elapsed_ns);
	}
}

static double mean_of_row(const struct judge *judge)
{
	double sum = 0;

	vec_for_each(each, &judge->row)
		sum += each->value;
	return sum / (double)judge->row.count;
}

static struct more_runs more_runs_for(const struct contrast *contrast, double distance, double room)
{
	u32 needed = contrast_runs_needed(contrast, distance, room);

	return (struct more_runs){ { needed - MIN(needed, contrast->counts[BEFORE]),
				     needed - MIN(needed, contrast->counts[AFTER]) } };
}

/* A change is doubtful if it would be clear at @tail, as when it is the only one looked at. */
static void give_verdict(struct gate_change *change, double least_doubtful, double tail)
{
	const struct contrast *elapsed = &change->elapsed;
	struct contrast alone;

	if (contrast_is_clear(elapsed)) {
		change->verdict = elapsed->change > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
		return;
	}
	if (fabs(elapsed->change) <= least_doubtful)
		return;
	alone = contrast_at(*elapsed, tail);
	if (elapsed->freedom && !contrast_is_clear(&alone))
		return;
	change->verdict = CHANGE_DOUBTFUL;
	change->more = more_runs_for(elapsed, fabs(elapsed->change), INFINITY);
}

static void leave_out_outliers(struct judge *judge)
{
	const struct series *whole = judge->first;

	for (size_t i = 0; i < whole->nr_figures; i++) {
		u32 run = whole->figures[i].run;

		*vec_push(&judge->row) = (struct observation){
			.value = (double)whole->figures[i].elapsed_ns,
			.run = run,
			.side = judge->gate->set->runs.at[run].side,
		};
	}
	observations_mark_outliers(&judge->row);
	vec_for_each(each, &judge->row)
		if (each->outlier)
			*vec_push(&judge->scope.outliers) = *each;
		else
			*vec_push(&judge->runs) = *each;
}

static bool is_mostly_one_row(struct judge *judge)
{
	double elapsed;

	observe(judge, judge->first, false);
	elapsed = mean_of_row(judge);
	for (const struct series *series = judge->first + SERIES_IDLE; series < judge->end;
	     series++) {
		observe(judge, series, false);
		if (mean_of_row(judge) > MOST * elapsed)
			return true;
	}
	return false;
}

static struct contrast plain_contrast(struct judge *judge, const struct series *series, bool cpu)
{
	observe(judge, series, cpu);
	return contrast_of(&judge->row, judge->whole_tail * judge->share);
}

static void judge_whole(struct judge *judge)
{
	struct gate_scope *scope = &judge->scope;
	struct gate_change *whole = &scope->whole;
	double before;

	judge->whole_tail = is_mostly_one_row(judge) ? GATE_WHOLE_TAIL_OF_ONE_ROW : GATE_WHOLE_TAIL;
	whole->series = judge->first;
	whole->elapsed = plain_contrast(judge, judge->first, false);
	whole->cpu = plain_contrast(judge, judge->first, true);
	before = whole->elapsed.means[BEFORE];
	give_verdict(whole, LEAST_DOUBTFUL * before, DOUBTFUL_WHOLE_TAIL);
	if (before > 0) {
		scope->low_percent = 100 * whole->elapsed.low / before;
		scope->high_percent = 100 * whole->elapsed.high / before;
	}
}

/* On a busy machine more work waits longer for a CPU, so only the wait beyond that is suspect. */
static void judge_crowding(struct judge *judge)
{
	struct gate_scope *scope = &judge->scope;
	const double *cpu = scope->whole.cpu.means;
	struct contrast excess;

	scope->crowded_ns = plain_contrast(judge, judge->first + SERIES_CROWDED, false).change;
	vec_for_each(each, &judge->row)
		if (each->side == BEFORE && cpu[BEFORE] > 0)
			each->value *= cpu[AFTER] / cpu[BEFORE];
	excess = contrast_of(&judge->row, judge->whole_tail * judge->share);
	if (contrast_is_clear(&excess) &&
	    diff_crowding_skews(fabs(excess.change), scope->whole.elapsed.means[BEFORE]))
		scope->held_up_ns = excess.change;
}

static struct contrast row_contrast(struct judge *judge, const struct series *series, double tail)
{
	slowdowns_apply(&judge->slowdowns, series->label, &judge->row, judge->whole_tail);
	observations_mark_outliers(&judge->row);
	return contrast_of(&judge->row, tail);
}

/*
 * The rows divide their chance of a false alarm by their lengths. So it does not grow with their
 * number, and a thousand short steps do not hide a change in a long one.
 */
static void judge_rows(struct judge *judge)
{
	const struct series *first = judge->first + SERIES_IDLE;
	double before = judge->scope.whole.elapsed.means[BEFORE], total = 0, adjusted = 0;

	for (const struct series *series = first; series < judge->end; series++) {
		observe(judge, series, false);
		total += mean_of_row(judge) + 1;
		if (series->kind == SERIES_ROW && mean_of_row(judge) >= LEAST_CONTROL * before)
			slowdowns_offer(&judge->slowdowns, series->label, &judge->row);
	}
	for (const struct series *series = first; series < judge->end; series++) {
		struct gate_change change = { .series = series };
		double tail;

		observe(judge, series, false);
		tail = GATE_ROWS_TAIL * judge->share * (mean_of_row(judge) + 1) / total;
		change.elapsed = row_contrast(judge, series, tail);
		observe(judge, series, true);
		change.cpu = row_contrast(judge, series, tail);
		give_verdict(&change, LEAST_DOUBTFUL * before, GATE_WHOLE_TAIL);
		*vec_push(&judge->scope.rows) = change;
		adjusted += change.elapsed.adjusted ? change.elapsed.means[BEFORE] : 0;
	}
	judge->scope.adjusted = adjusted > NOTABLY_ADJUSTED * before;
}

/*
 * It fails if the elapsed time is over the limit and that is no noise: either the whole is clearly
 * slower, or the rows that have clearly changed are over the limit by themselves. A wait
 * for a CPU, with no more work to show for it, is the machine's doing.
 */
static void apply_limit(struct gate_scope *scope, const struct gate_limit *limit)
{
	const struct contrast *whole = &scope->whole.elapsed;
	double most = (double)limit->ns + limit->percent * whole->means[BEFORE] / 100, clear = 0;

	vec_for_each(row, &scope->rows)
		if (contrast_is_clear(&row->elapsed))
			clear += row->elapsed.change;
	if (whole->change > most && (contrast_is_clear(whole) || clear > most)) {
		scope->is_held_up =
			whole->change - scope->held_up_ns <= most && scope->whole.cpu.low <= 0;
		scope->outcome = scope->is_held_up ? GATE_DOUBTFUL : GATE_FAIL;
	} else if (!whole->freedom || whole->high > most) {
		scope->outcome = GATE_DOUBTFUL;
		scope->more = whole->change > most ?
				      more_runs_for(whole, whole->change, whole->change - most) :
				      more_runs_for(whole, most - whole->change, INFINITY);
	}
}

/* Less its standard error, so that a long step does not lead by its noise alone. */
static double rank_of(const struct contrast *contrast)
{
	return fabs(contrast->change) - MIN(contrast->error, 0.9 * fabs(contrast->change));
}

static int largest_first(const void *left, const void *right)
{
	const struct gate_change *a = left, *b = right;

	return COMPARE(rank_of(&b->elapsed), rank_of(&a->elapsed)) ?:
		       COMPARE(a->series->label, b->series->label);
}

static int largest_in_cpu_first(const void *left, const void *right)
{
	const struct gate_change *a = left, *b = right;

	return COMPARE(rank_of(&b->cpu), rank_of(&a->cpu)) ?: largest_first(a, b);
}

static bool could_be_culprit(const struct gate_scope *scope, const struct gate_change *row)
{
	return row->elapsed.change >
	       (row->series->kind == SERIES_IDLE ? MAX(2 * scope->crowded_ns, 0) : 0);
}

/* Where the whole is slower, the row that has grown most goes first, before any gain. */
static void lead_with_culprit(struct gate_scope *scope)
{
	struct gate_change *rows = scope->rows.at, *most = NULL, culprit;

	if (scope->outcome != GATE_FAIL && scope->whole.verdict != CHANGE_SLOWER)
		return;
	vec_for_each(row, &scope->rows)
		if (could_be_culprit(scope, row) && (!most || largest_first(row, most) < 0))
			most = row;
	if (!most)
		return;
	culprit = *most;
	memmove(rows + 1, rows, (most - rows) * sizeof(*rows));
	*rows = culprit;
	scope->has_culprit = culprit.verdict == CHANGE_SLOWER &&
			     culprit.elapsed.change >= LEAST_CULPRIT * scope->whole.elapsed.change;
}

static bool is_small(const struct contrast *part, const struct contrast *whole, double percent)
{
	return 100 * fabs(part->change) < percent * whole->means[BEFORE];
}

static void omit_rows(struct gate_scope *scope, const struct gate *gate)
{
	size_t kept = 0, nr_noise = 0;

	vec_for_each(row, &scope->rows) {
		bool leads = scope->has_culprit && row == scope->rows.at;
		bool small = is_small(&row->elapsed, &scope->whole.elapsed, gate->percent_limit) &&
			     (!gate->by_cpu ||
			      is_small(&row->cpu, &scope->whole.cpu, gate->percent_limit));

		if (leads ||
		    (!small && kept < gate->max_rows &&
		     (row->verdict != CHANGE_NOISE || nr_noise++ < gate->max_noise_rows))) {
			scope->rows.at[kept++] = *row;
			continue;
		}
		for (enum side side = 0; side < NR_SIDES; side++)
			scope->omitted.means[side] += row->elapsed.means[side];
		scope->omitted.change += row->elapsed.change;
	}
	scope->nr_omitted = scope->rows.count - kept;
	scope->rows.count = kept;
}

static void add_scope(struct gate *gate, const struct series *whole, size_t nr_scopes)
{
	const struct run_set *set = gate->set;
	struct judge judge = {
		.gate = gate,
		.scope.name = interner_get(&set->texts, set->scope_names.at[whole->scope]),
		.first = whole,
		.end = set->series.at +
		       vec_count_leading(series, &set->series, series->scope <= whole->scope),
		.share = 1 / (double)nr_scopes,
	};

	leave_out_outliers(&judge);
	judge_whole(&judge);
	judge_crowding(&judge);
	judge_rows(&judge);
	if (gate->limit.text)
		apply_limit(&judge.scope, &gate->limit);
	vec_sort(&judge.scope.rows, gate->by_cpu ? largest_in_cpu_first : largest_first);
	if (!gate->by_cpu)
		lead_with_culprit(&judge.scope);
	omit_rows(&judge.scope, gate);
	gate->outcome = MAX(gate->outcome, judge.scope.outcome);
	*vec_push(&gate->scopes) = judge.scope;
	vec_deinit(&judge.runs);
	vec_deinit(&judge.row);
	slowdowns_deinit(&judge.slowdowns);
}

void gate_compute(struct gate *gate)
{
	const struct run_set *set = gate->set;
	u32_vec shared = {};

	vec_for_each(series, &set->series) {
		enum side first = set->runs.at[series->figures->run].side;

		if (series->kind != SERIES_WHOLE)
			continue;
		if (set->runs.at[series->figures[series->nr_figures - 1].run].side == first)
			*vec_push(&gate->alone[first]) = series->scope;
		else
			*vec_push(&shared) = series - set->series.at;
	}
	vec_for_each(index, &shared)
		add_scope(gate, &set->series.at[*index], shared.count);
	vec_deinit(&shared);
}

void gate_deinit(struct gate *gate)
{
	vec_for_each(scope, &gate->scopes) {
		vec_deinit(&scope->rows);
		vec_deinit(&scope->outliers);
	}
	vec_deinit(&gate->scopes);
	for (enum side side = 0; side < NR_SIDES; side++)
		vec_deinit(&gate->alone[side]);
}
