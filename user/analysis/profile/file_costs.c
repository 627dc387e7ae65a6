// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/file_costs.h"
#include "analysis/profile/rebuild_graph.h"
#include "analysis/query/table.h"
#include "util/path.h"

/* So many files are followed through the graph at once, each as one bit of a word. */
#define WORD_BITS 64

struct cost {
	u64 wall_ns;
	u64 cpu_ns;
	u64 idle_ns;
	u32 nr_steps;
};

struct builder {
	struct file_costs *costs;
	const struct file_cost_options *options;
	struct rebuild_graph graph;
	size_t nr_steps;
	struct table table; /* by run of a step */

	/* For the scope in hand. */
	bool *selected; /* by step */
	struct cost *of_job;

	/* For the files in hand. */
	u64 *reached_by; /* by job: a bit for each file */
	u64 *pending;	 /* a bit for each job that has yet to pass its bits on */
	u32_vec reached;
};

static void cost_add(struct cost *sum, const struct cost *more)
{
	sum->wall_ns += more->wall_ns;
	sum->cpu_ns += more->cpu_ns;
	sum->idle_ns += more->idle_ns;
	sum->nr_steps += more->nr_steps;
}

/* Returns whether the scope has any job. */
static bool weigh_jobs(struct builder *builder, u32 place)
{
	const struct table *table = &builder->table;
	bool any = false;

	memset(builder->selected, 0, builder->nr_steps * sizeof(*builder->selected));
	memset(builder->of_job, 0, builder->nr_steps * sizeof(*builder->of_job));
	for (u32 row = 0; row < table->rows.count; row++) {
		u32 step = table_value(table, row, 0), job = builder->graph.job_of_step[step];
		struct costs costs = table_costs(table, row);

		if (!job || table_labels(table, row)->place != place)
			continue;
		cost_add(&builder->of_job[job],
			 &(struct cost){ costs.wall_ns, costs.cpu_ns, costs.idle_ns, 1 });
		builder->selected[step] = any = true;
	}
	return any;
}

/* Returns whether any of those files is new to the job. */
static bool reach(struct builder *builder, u32 job, u64 files)
{
	if (!(files & ~builder->reached_by[job]))
		return false;
	if (!builder->reached_by[job])
		*vec_push(&builder->reached) = job;
	builder->reached_by[job] |= files;
	builder->pending[job / WORD_BITS] |= 1ULL << job % WORD_BITS;
	return true;
}

/* Jobs are numbered as they started, so nearly every edge leads forwards and is followed once. */
static void spread(struct builder *builder)
{
	for (size_t word = 0; word < howmany(builder->nr_steps, WORD_BITS);) {
		u64 waiting = builder->pending[word];
		u32 job;

		if (!waiting) {
			word++;
			continue;
		}
		job = word * WORD_BITS + __builtin_ctzll(waiting);
		builder->pending[word] &= waiting - 1;
		adjacency_for_each(dependent, &builder->graph.dependents, job)
			if (reach(builder, *dependent, builder->reached_by[job]))
				word = MIN(word, *dependent / WORD_BITS);
	}
}

/* Jobs in a row that the same files reach are added up first. Leaves no job reached. */
static void collect(struct builder *builder, struct cost of_file[WORD_BITS])
{
	const u32_vec *jobs = &builder->reached;

	for (size_t at = 0; at < jobs->count;) {
		u64 files = builder->reached_by[jobs->at[at]];
		struct cost sum = {};

		for (; at < jobs->count && builder->reached_by[jobs->at[at]] == files; at++) {
			cost_add(&sum, &builder->of_job[jobs->at[at]]);
			builder->reached_by[jobs->at[at]] = 0;
		}
		for (; files; files &= files - 1)
			cost_add(&of_file[__builtin_ctzll(files)], &sum);
	}
	builder->reached.count = 0;
}

static bool is_under(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder)) && path[strlen(folder)] == '/';
}

/* As toolchains and fetched packages do, in ~/.rustup or ~/.cache. */
static bool is_in_hidden_folder(const char *path)
{
	for (const char *dot = path; (dot = strstr(dot, "/.")); dot++)
		if (dot[2] != '.' && strchr(dot + 1, '/'))
			return true;
	return false;
}

/* @shown is relative if @path is near the build. */
static bool is_system_path(const char *path, const char *shown)
{
	static const char *const folders[] = { "/bin",	 "/dev",   "/etc", "/gnu",  "/lib",
					       "/lib32", "/lib64", "/nix", "/proc", "/run",
					       "/sbin",	 "/snap",  "/sys", "/usr" };

	if ((*shown != '/' && !is_under(shown, "..")) || is_under(path, "/usr/src") ||
	    is_under(path, "/usr/local/src"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (is_under(path, folders[i]))
			return true;
	return is_under(shown, "/opt") || is_in_hidden_folder(shown);
}

static void add_row(struct builder *builder, u32 place, u32 index, const struct cost *cost)
{
	struct selection *selection = builder->costs->selection;
	const struct rebuild_file *file = &builder->graph.files.at[index];
	struct file_scope *scope = &builder->costs->scopes[place];
	struct costs costs = { .wall_ns = cost->wall_ns,
			       .cpu_ns = cost->cpu_ns,
			       .idle_ns = cost->idle_ns };
	struct file_row row = { .nr_steps = cost->nr_steps,
				.measure = measure_at(selection, place, costs) };
	const char *path = recording_string(selection->rec, file->path);
	auto_free char *shown = NULL;

	if (!row.nr_steps || row.measure.share < builder->options->percent_limit)
		return;
	shown = path_relative(recording_string(selection->rec, file->base), path);
	row.system = !file->written && is_system_path(path, shown);
	if (row.system && !builder->options->system_files) {
		scope->nr_hidden++;
		return;
	}
	row.name = interner_add_text(&selection->names.texts, shown);
	adjacency_for_each(step, &builder->graph.readers, index)
		row.nr_readers += builder->selected[*step];
	*vec_push(&scope->rows) = row;
}

static void add_rows(struct builder *builder, u32 place, u32 first, u32 count)
{
	const struct rebuild_graph *graph = &builder->graph;
	struct cost of_file[WORD_BITS] = {};

	for (u32 bit = 0; bit < count; bit++)
		adjacency_for_each(step, &graph->readers, first + bit)
			reach(builder, graph->job_of_step[*step], 1ULL << bit);
	spread(builder);
	collect(builder, of_file);
	for (u32 bit = 0; bit < count; bit++)
		add_row(builder, place, first + bit, &of_file[bit]);
}

static u64 rank_of(struct order order, const struct file_row *row)
{
	if (order.kind == ORDER_BY_STEPS)
		return row->nr_steps;
	return order.kind == ORDER_BY_READERS ? row->nr_readers :
						order_rank(order, &row->measure, NULL);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct builder *builder = context;
	const struct names *names = &builder->costs->selection->names;
	const struct file_row *a = left, *b = right;
	struct order order = builder->options->order;
	int result = COMPARE(rank_of(order, b), rank_of(order, a));

	result = result ?: costs_compare(&b->measure.cost, &a->measure.cost);
	result = result ?: COMPARE(a->system, b->system);
	return result ?: strcmp(names_text(names, a->name), names_text(names, b->name));
}

static void add_scope(struct builder *builder, u32 place)
{
	struct file_scope *scope = &builder->costs->scopes[place];
	size_t nr_files = builder->graph.files.count;

	if (!weigh_jobs(builder, place))
		return;
	for (size_t first = 0; first < nr_files; first += WORD_BITS)
		add_rows(builder, place, first, MIN(nr_files - first, WORD_BITS));
	if (scope->rows.count)
		qsort_r(scope->rows.at, scope->rows.count, sizeof(*scope->rows.at), compare_rows,
			builder);
}

void file_costs_init(struct file_costs *costs, struct selection *selection,
		     const struct file_cost_options *options)
{
	const struct steps *steps = names_steps(&selection->names);
	size_t count = steps->all.count;
	auto_free bool *selected = xcalloc_array(count, sizeof(bool));
	auto_free struct cost *of_job = xcalloc_array(count, sizeof(struct cost));
	auto_free u64 *reached_by = xcalloc_array(count, sizeof(u64));
	auto_free u64 *pending = xcalloc_array(howmany(count, WORD_BITS), sizeof(u64));
	struct builder builder = { .costs = costs,
				   .options = options,
				   .nr_steps = count,
				   .selected = selected,
				   .of_job = of_job,
				   .reached_by = reached_by,
				   .pending = pending };
	struct query query = { SOURCE_ON_CPU | SOURCE_IDLE,
			       { { KEY_RUN, KEY_STEP }, 2 },
			       .metrics = METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_CPU) };

	*costs = (struct file_costs){ selection, xcalloc_array(selection->scopes.count,
							       sizeof(*costs->scopes)) };
	query_charge_idle_to_steps(&query, selection);
	table_init_from(&builder.table, selection, &query);
	rebuild_graph_init(&builder.graph, selection->rec, steps);
	for (u32 place = 0; place < selection->scopes.count; place++)
		add_scope(&builder, place);
	rebuild_graph_deinit(&builder.graph);
	table_deinit(&builder.table);
	vec_deinit(&builder.reached);
}

void file_costs_deinit(struct file_costs *costs)
{
	for (u32 place = 0; place < costs->selection->scopes.count; place++)
		vec_deinit(&costs->scopes[place].rows);
	free(costs->scopes);
}
