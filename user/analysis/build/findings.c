// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/build/remedies.h"
#include "analysis/model/facts.h"
#include "analysis/query/table.h"
#include "analysis/service/bottlenecks.h"

/* Parts of the elapsed time. */
#define LEAST_ALONE 0.1
#define LEAST_SERIAL 0.5
/* A driver that starts its next job overlaps with the last one a little. */
#define SERIAL_SLACK 0.03
/* Threads waiting for each CPU, on average. */
#define LEAST_QUEUE 0.5

const char *finding_kind_name(const struct finding *finding)
{
	static const char *const names[FINDING_BOTTLENECK] = {
		"more-jobs",	   "more-cpus", "start-earlier", "unread-dependency",
		"repeated-probes", "split",	"speed-up",	 "wait",
		"alone",	   "serial",	"crowded",
	};

	return finding->kind == FINDING_BOTTLENECK ?
		       bottleneck_kind_names[finding->bottleneck.kind] :
		       names[finding->kind];
}

/* What is gathered about one scope. */
struct draft {
	struct predictor *predictor; /* if it is sound; or NULL */
	finding_vec findings;
	u64 lost_ns; /* the wall time that no thread is named for */
	bool is_crowded;
	u32 bottlenecks; /* a bit for each kind that was found */
};

struct builder {
	struct selection *selection;
	struct draft *drafts;
	const enum target *targets;
	double cpus;
};

/* For a finding whose saving is only known to be at most ->saving_ns. */
static void offer(struct builder *builder, u32 place, u64 ns, double least, struct finding finding)
{
	finding.measure.cost.wall_ns = ns;
	if (ns && ratio(ns, builder->selection->stretches[place].elapsed_ns) >= least)
		*vec_push(&builder->drafts[place].findings) = finding;
}

/* What it would save to spread that over all the CPUs. */
static u64 spread(const struct builder *builder, u64 ns)
{
	return ns - (u64)((double)ns / MAX(builder->cpus, 2));
}

/* Where the simulator has found no step to speed up, as in one program, the ledger may have. */
static bool wants_alone(const struct draft *draft)
{
	vec_for_each(finding, &draft->findings)
		if (finding->kind != FINDING_ALONE)
			return false;
	return !draft->predictor || !predictor_has_driver(draft->predictor);
}

/* A step cannot have run alone for longer than anything did. */
static bool may_have_run_alone(const struct builder *builder)
{
	for (u32 place = 0; place < builder->selection->scopes.count; place++) {
		const struct scope *scope = selection_scope(builder->selection, place);

		if (wants_alone(&builder->drafts[place]) && scope->levels.count > 1 &&
		    ratio(scope->levels.at[1], scope->elapsed_ns) >= LEAST_ALONE)
			return true;
	}
	return false;
}

/* Most large builds have no such step, which the accounts show without a table of all of them. */
static bool has_long_step(struct selection *selection)
{
	struct names *names = &selection->names;
	auto_free u64 *sums = NULL;

	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (selection->rec->losses[cause])
			return true;
	names_steps(names);
	sums = xcalloc_array(interner_count(&names->texts), sizeof(u64));
	vec_for_each(account, &selection->rec->accounts) {
		u32 place, name;

		if (!selection_has_account(selection, account))
			continue;
		place = selection->place[account->label.scope] - 1;
		name = names_step(names, account)->name;
		sums[name] += account->total.wall_ns;
		if (ratio(sums[name], selection->stretches[place].elapsed_ns) >= LEAST_ALONE)
			return true;
	}
	return false;
}

static void find_alone(struct builder *builder)
{
	struct query query = { SOURCE_ON_CPU,
			       { { KEY_STEP }, 1 },
			       .metrics = METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_ALONE) };
	struct table table;

	if (!may_have_run_alone(builder) || !has_long_step(builder->selection))
		return;
	table_init_from(&table, builder->selection, &query);
	for (u32 row = 0; row < table.rows.count; row++) {
		u32 place = table_labels(&table, row)->place, step = table_value(&table, row, 0);
		struct costs costs = table_costs(&table, row);

		if (step == NAME_LOST)
			builder->drafts[place].lost_ns = costs.wall_ns;
		else if (wants_alone(&builder->drafts[place]))
			offer(builder, place, costs.of[METRIC_ALONE], LEAST_ALONE,
			      (struct finding){ FINDING_ALONE,
						.saving_ns =
							spread(builder, costs.of[METRIC_ALONE]),
						.steps = { step }, .nr_steps = 1 });
	}
	table_deinit(&table);
}

/* With a driver, the simulator knows what more jobs would do. One program takes no -j. */
static bool may_lack_jobs(const struct draft *draft)
{
	const struct jobs *jobs = draft->predictor ? &draft->predictor->graph.jobs : NULL;

	if (!jobs || jobs->all.count > 1)
		return !jobs && !draft->is_crowded;
	vec_for_each(process, &jobs->processes)
		if (process->cpu_ns > build_graph_scope(&draft->predictor->graph)->cpu_ns / 2)
			return false;
	return !predictor_has(draft->predictor, CAVEAT_CONTENDED);
}

static void find_serial(struct builder *builder, u32 place)
{
	const u64_vec *levels = &selection_scope(builder->selection, place)->levels;
	u64 single = levels->count > 1 ? levels->at[1] : 0, more = builder->drafts[place].lost_ns;

	for (size_t k = 2; k < levels->count; k++)
		more += levels->at[k];
	if (ratio(more, single) <= SERIAL_SLACK && may_lack_jobs(&builder->drafts[place]))
		offer(builder, place, single, LEAST_SERIAL,
		      (struct finding){ FINDING_SERIAL, .saving_ns = spread(builder, single),
					.wholly = !more });
}

static void find_crowds(struct builder *builder)
{
	struct query query = { SOURCE_RUNNABLE, .metrics = METRIC_BIT(METRIC_WALL) };
	struct table table;

	table_init_from(&table, builder->selection, &query);
	for (u32 row = 0; row < table.rows.count; row++) {
		u32 place = table_labels(&table, row)->place;
		u64 ns = table_costs(&table, row).wall_ns;
		u64 elapsed_ns = builder->selection->stretches[place].elapsed_ns;
		double queued = ratio(ns, elapsed_ns);

		if (builder->drafts[place].predictor ||
		    queued < MAX(LEAST_QUEUE * builder->cpus, 1))
			continue;
		builder->drafts[place].is_crowded = true;
		offer(builder, place, ns, 0,
		      (struct finding){ FINDING_CROWDED, .queued = queued,
					.saving_ns = (u64)((double)elapsed_ns * queued /
							   (queued + builder->cpus)) });
	}
	table_deinit(&table);
}

/* The idle time that one step ended, for one cause. */
struct gap_row {
	u32 place;
	enum cause cause;
	u64 ns;
	u32 step;
	u32 waker;
};

static int compare_gap_rows(const void *left, const void *right)
{
	const struct gap_row *a = left, *b = right;

	return COMPARE(a->place, b->place)	   ?:
		       COMPARE(a->cause, b->cause) ?:
		       COMPARE(b->ns, a->ns)	   ?:
						     COMPARE(a->step, b->step);
}

/* Each of those steps loses the part of its blocked time that has this cause. */
static void try_without_wait(struct draft *draft, const struct gap_row *rows, size_t count,
			     struct finding finding)
{
	const struct jobs *jobs = &draft->predictor->graph.jobs;
	auto_free struct pace *paces = predictor_paces_create(draft->predictor);
	struct map of_cause = {}, of_all = {};

	for (const struct gap_row *row = rows; row < rows + count; row++)
		map_set(&of_cause, row->step, map_get(&of_cause, row->step) + row->ns);
	vec_for_each(process, &jobs->processes) {
		u32 step = jobs->steps->all.at[process->step].name;

		map_set(&of_all, step, map_get(&of_all, step) + process->idle_ns);
	}
	for (u32 index = 1; index < jobs->processes.count; index++) {
		u32 step = jobs->steps->all.at[jobs->processes.at[index].step].name;

		paces[index].blocked =
			(float)MAX(1 - ratio(map_get(&of_cause, step), map_get(&of_all, step)), 0);
	}
	remedy_try(draft->predictor, &(struct question){ .paces = paces }, finding,
		   &draft->findings);
	map_deinit(&of_cause);
	map_deinit(&of_all);
}

/* @rows are those of one scope and cause, the longest first. */
static void offer_wait(struct builder *builder, const struct gap_row *rows, size_t count)
{
	struct draft *draft = &builder->drafts[rows->place];
	struct finding finding = { FINDING_WAIT, .waker = rows->waker, .cause = rows->cause };
	u64 total = 0;

	for (size_t i = 0; i < count; i++)
		total += rows[i].ns;
	for (size_t i = 0; i < MIN(count, MAX_FINDING_STEPS); i++)
		if (!i || (rows[i].ns > total / 10 && rows[i].step != rows[i - 1].step))
			finding.steps[finding.nr_steps++] = rows[i].step;
	finding.wholly = ratio(rows->ns, total) > 0.95;
	finding.saving_ns = finding.measure.cost.wall_ns = total;
	if (!draft->predictor)
		offer(builder, rows->place, total, LEAST_SAVING, finding);
	else if (rows->cause != CAUSE_RUNNABLE &&
		 ratio(total, draft->predictor->elapsed_ns) >= LEAST_SAVING)
		try_without_wait(draft, rows, count, finding);
}

/* Most builds are seldom idle, which the accounts show without a look at each wait. */
static bool may_have_long_wait(const struct selection *selection,
			       const struct predictor *predictors)
{
	auto_free double *sums = xcalloc_array(selection->scopes.count, sizeof(*sums));

	vec_for_each(account, &selection->rec->accounts) {
		u32 place;

		if (!selection_has_account(selection, account) || !account->waits)
			continue;
		place = selection->place[account->label.scope] - 1;
		for (u32 reason = 0; reason < WPLAT_NR_REASONS; reason++)
			if (reason != WPLAT_REASON_RUNNABLE || !predictors ||
			    !predictor_is_sound(&predictors[place]))
				sums[place] += (double)account->waits->gap_ns[reason];
	}
	for (u32 place = 0; place < selection->scopes.count; place++)
		if (sums[place] + (double)selection_scope(selection, place)->open_gap_ns + 1 >=
		    LEAST_SAVING * (double)selection->stretches[place].elapsed_ns)
			return true;
	return false;
}

static void find_waits(struct builder *builder)
{
	struct query query = { SOURCE_IDLE,
			       { { KEY_STEP, KEY_WAKER, KEY_CAUSE }, 3 },
			       METRIC_BIT(METRIC_WALL),
			       .gaps_by_thread = true,
			       GAP_TO_SLEEPER };
	VEC(struct gap_row) rows = {};
	struct table table;

	table_init_from(&table, builder->selection, &query);
	for (u32 row = 0; row < table.rows.count; row++) {
		const struct sample_labels *labels = table_labels(&table, row);

		if (labels->account)
			*vec_push(&rows) =
				(struct gap_row){ labels->place, labels->cause,
						  table_costs(&table, row).wall_ns,
						  table_value(&table, row, 0), labels->waker };
	}
	table_deinit(&table);
	vec_sort(&rows, compare_gap_rows);
	for (size_t first = 0, end = 0; first < rows.count; first = end) {
		while (end < rows.count && rows.at[end].place == rows.at[first].place &&
		       rows.at[end].cause == rows.at[first].cause)
			end++;
		offer_wait(builder, rows.at + first, end - first);
	}
	vec_deinit(&rows);
}

static void find_bottlenecks(struct builder *builder)
{
	bottleneck_vec all = {};

	bottlenecks_find(builder->selection, builder->targets, &all);
	vec_for_each(bottleneck, &all) {
		struct draft *draft = &builder->drafts[bottleneck->place];
		struct finding finding = { FINDING_BOTTLENECK,
					   .measure.cost.wall_ns = bottleneck->wall_ns,
					   .saving_ns = bottleneck->wall_ns,
					   .bottleneck = *bottleneck };

		for (; finding.nr_steps < MIN(bottleneck->nr_steps, MAX_FINDING_STEPS);
		     finding.nr_steps++)
			finding.steps[finding.nr_steps] = bottleneck->steps[finding.nr_steps];
		*vec_push(&draft->findings) = finding;
		draft->bottlenecks |= 1U << bottleneck->kind;
	}
	vec_deinit(&all);
}

/* A bit for each kind of bottleneck that says why it is so. */
static u32 explanations_of(const struct finding *finding)
{
	const u32 of_cpus = 1U << BOTTLENECK_NEIGHBOUR | 1U << BOTTLENECK_CPU_MAX;
	const u32 of_disks = 1U << BOTTLENECK_SLOW_DISK | 1U << BOTTLENECK_FREQUENT_IO |
			     1U << BOTTLENECK_THROTTLED_IO | 1U << BOTTLENECK_RECLAIM;
	const u32 of_threads = 1U << BOTTLENECK_DEADLOCK | 1U << BOTTLENECK_LOCK |
			       1U << BOTTLENECK_GIL | 1U << BOTTLENECK_STAGE;

	switch (finding->kind) {
	case FINDING_WAIT:
		return finding->cause == CAUSE_RUNNABLE ? of_cpus :
		       finding->cause == CAUSE_DISK	? of_disks :
							  of_disks | of_threads;
	case FINDING_CROWDED:
		return of_cpus;
	case FINDING_MORE_CPUS:
		return of_cpus | of_threads;
	case FINDING_ALONE:
	case FINDING_SERIAL:
		return of_threads | of_cpus | 1U << BOTTLENECK_RECLAIM;
	default:
		return 0;
	}
}

/* Somebody waited for it to end, and it had no threads that could be waiting for work. */
static bool is_plain_command(const struct recording *rec)
{
	vec_for_each(account, &rec->accounts)
		if (account->label.tid != account->label.pid)
			return false;
	return recording_says(rec, "status", "0");
}

/*
 * It takes no -j, its idle time may be a wait for work, and one CPU is enough until that is full.
 * Where the recording can show a bottleneck and shows none, the ledger's coarser hint is wrong.
 */
static bool suits_service(const struct finding *finding, const struct recording *rec,
			  const struct stretch *stretch)
{
	if (finding->kind == FINDING_WAIT && finding->cause == CAUSE_DISK)
		return !recording_says(rec, "off-cpu", "yes");
	if (finding->kind == FINDING_WAIT)
		return finding->cause == CAUSE_RUNNABLE ? !rec->delay_shares.count :
							  is_plain_command(rec);
	if (finding->kind == FINDING_MORE_CPUS && finding->limit == LIMIT_OF_NEIGHBOURS)
		return !rec->delay_shares.count;
	if (finding->kind == FINDING_MORE_CPUS && finding->limit == LIMIT_OF_SETTING)
		return ratio(stretch->busy.cpu_ns, stretch->elapsed_ns) > finding->cpus_had / 2;
	if (finding->kind == FINDING_ALONE)
		return finding->measure.cost.wall_ns > 2 * stretch->idle_ns;
	return finding->kind != FINDING_SERIAL && finding->kind != FINDING_MORE_JOBS;
}

static void drop_unsuited(struct builder *builder, u32 place)
{
	const struct stretch *stretch = &builder->selection->stretches[place];
	struct draft *draft = &builder->drafts[place];
	bool is_service = builder->targets[place] == TARGET_SERVICE;
	size_t kept = 0;

	vec_for_each(finding, &draft->findings) {
		if (explanations_of(finding) & draft->bottlenecks ||
		    (is_service && !suits_service(finding, builder->selection->rec, stretch)))
			continue;
		/* The simulation does not know how a process's threads wait for each other. */
		if (is_service && finding->kind == FINDING_MORE_CPUS) {
			finding->is_assured = false;
			finding->least_saving_ns = 0;
		}
		draft->findings.at[kept++] = *finding;
	}
	draft->findings.count = kept;
}

static bool is_deadlock(const struct finding *finding)
{
	return finding->bottleneck.kind == BOTTLENECK_DEADLOCK;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(is_deadlock(b), is_deadlock(a))	   ?:
		       COMPARE(b->saving_ns, a->saving_ns) ?:
		       COMPARE(a->kind, b->kind)	   ?:
							     COMPARE(*a->steps, *b->steps);
}

static void keep_best(struct findings *best, finding_vec *all, const struct stretch *stretch)
{
	vec_sort(all, compare_findings);
	for (; best->count < MIN(all->count, MAX_FINDINGS); best->count++) {
		struct finding *finding = &best->at[best->count];

		*finding = all->at[best->count];
		finding->measure = measure_of_elapsed(stretch, finding->measure.cost.wall_ns);
	}
	vec_deinit(all);
}

static void find_in_ledger(struct builder *builder, struct predictor *predictors)
{
	struct selection *selection = builder->selection;
	u32 nr_simulated = 0;

	for (u32 place = 0; predictors && place < selection->scopes.count; place++) {
		if (!predictor_is_sound(&predictors[place]))
			continue;
		builder->drafts[place].predictor = &predictors[place];
		nr_simulated++;
		remedies_find(&predictors[place], &selection->names,
			      &builder->drafts[place].findings);
	}
	if (builder->cpus > 0 && nr_simulated < selection->scopes.count)
		find_crowds(builder);
	if (builder->cpus == 0 || builder->cpus > 1) {
		find_alone(builder);
		for (u32 place = 0; place < selection->scopes.count; place++)
			find_serial(builder, place);
	}
	if (may_have_long_wait(selection, predictors))
		find_waits(builder);
}

/* A driver that has no rule is known only from how it starts its jobs, and a server can look so. */
static enum target *targets_of(struct selection *selection, const struct predictor *predictors)
{
	enum target *targets = targets_create(selection);

	for (u32 place = 0; predictors && place < selection->scopes.count; place++)
		if (predictor_is_sound(&predictors[place]) &&
		    predictor_has_driver(&predictors[place]))
			targets[place] = TARGET_BUILD;
	return targets;
}

static struct findings *gather(struct selection *selection, struct predictor *predictors,
			       bool only_bottlenecks)
{
	const struct recording *rec = selection->rec;
	struct findings *findings = xcalloc_array(selection->scopes.count, sizeof(*findings));
	auto_free struct draft *drafts = xcalloc_array(selection->scopes.count, sizeof(*drafts));
	auto_free enum target *targets = NULL;
	struct builder builder = { selection, drafts, .cpus = facts_usable_cpus(rec) };

	if (rec->weights == WEIGHTS_CPU ||
	    (only_bottlenecks && !recording_says(rec, "off-cpu", "yes")))
		return findings;
	targets = targets_of(selection, predictors);
	builder.targets = targets;
	if (!only_bottlenecks)
		find_in_ledger(&builder, predictors);
	find_bottlenecks(&builder);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		drop_unsuited(&builder, place);
		keep_best(&findings[place], &drafts[place].findings, &selection->stretches[place]);
	}
	return findings;
}

struct findings *findings_create(struct selection *selection, struct predictor *predictors)
{
	return gather(selection, predictors, false);
}

bool findings_need_waits(const struct selection *selection, const struct predictor *predictors)
{
	return recording_says(selection->rec, "off-cpu", "yes") ||
	       may_have_long_wait(selection, predictors);
}

struct findings *findings_of_waits_create(struct selection *selection)
{
	return gather(selection, NULL, true);
}
