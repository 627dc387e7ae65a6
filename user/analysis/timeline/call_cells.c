// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/call_cells.h"
#include "analysis/timeline/call_trim.h"

/* Times get a coarser unit until they are under this many in all, since digits do not compress. */
#define MOST_UNITS 50000000
#define FINEST_UNIT 1000

/* The keys of its table. */
enum {
	COLUMN_DSO,
	COLUMN_SYM
};

static u32 function_of(struct call_cells *calls, struct map *functions, const struct table *table,
		       u32 row)
{
	u32 own = stack_without_inlined(table->names->rec, table_stack(table, row));
	struct cell_function function = { table_value_at(table, row, COLUMN_DSO, own),
					  table_value_at(table, row, COLUMN_SYM, own) };
	u64 key = (u64)function.dso << 32 | function.sym;

	if (!map_get(functions, key)) {
		*vec_push(&calls->functions) = function;
		map_set(functions, key, calls->functions.count);
	}
	return map_get(functions, key) - 1;
}

static void add_cells(struct call_cells *calls, struct call_tree *tree,
		      const struct timelines *timelines)
{
	struct selection *selection = timelines->selection;
	struct query query = {
		SOURCE_ON_CPU,
		{ { KEY_DSO, KEY_SYM, KEY_STACK, KEY_COMM, KEY_TIME, KEY_REACH, KEY_PARALLELISM },
		  7 },
		timelines_metrics(selection->rec),
		.grid = timelines->grid,
	};
	struct map functions = {};
	struct table table;

	table_init_from(&table, selection, &query);
	vec_reserve(&calls->cells, table.rows.count);
	for (u32 row = 0; row < table.rows.count; row++) {
		const struct sample_labels *labels = table_labels(&table, row);
		u32 heading = call_tree_child(tree, 0, table_comm(&table, row), CALL_HEADING);
		struct costs costs = table_costs(&table, row);

		*vec_push(&calls->cells) = (struct call_cell){
			.place = labels->place,
			.bucket = labels->bucket,
			.reach = labels->reach,
			.node = call_tree_add_row(tree, heading, &table, row),
			.function = function_of(calls, &functions, &table, row),
			.parallelism = labels->parallelism,
			.nr_samples = costs.nr_samples,
			.weight = { costs.wall_ns, costs.cpu_ns + costs.events },
		};
	}
	table_deinit(&table);
	map_deinit(&functions);
}

static int compare_cells(const void *left, const void *right)
{
	const struct call_cell *a = left, *b = right;

	return COMPARE(a->place, b->place)		       ?:
		       COMPARE(a->bucket, b->bucket)	       ?:
		       COMPARE(a->node, b->node)	       ?:
		       COMPARE(a->function, b->function)       ?:
		       COMPARE(a->parallelism, b->parallelism) ?:
								 COMPARE(a->reach, b->reach);
}

static void merge_cells(struct call_cells *calls)
{
	size_t kept = 0;

	vec_sort(&calls->cells, compare_cells);
	vec_for_each(cell, &calls->cells) {
		if (kept && !compare_cells(cell, &calls->cells.at[kept - 1])) {
			weight_add(&calls->cells.at[kept - 1].weight, cell->weight);
			calls->cells.at[kept - 1].nr_samples += cell->nr_samples;
		} else {
			calls->cells.at[kept++] = *cell;
		}
	}
	calls->cells.count = kept;
}

/* What rounding takes from one cell of a function is given to its next. */
static u64 to_units(u64 ns, u64 *sum, u64 unit)
{
	u64 before = (*sum + unit / 2) / unit;

	*sum += ns;
	return (*sum + unit / 2) / unit - before;
}

static void round_cells(struct call_cells *calls, u64 finest_unit)
{
	auto_free struct weight *sums = xcalloc_array(calls->functions.count, sizeof(*sums));
	auto_free u32 *places = xcalloc_array(calls->functions.count, sizeof(u32));
	u64 total = 0;

	vec_for_each(cell, &calls->cells)
		total += cell->weight.cpu_ns;
	for (calls->unit_ns = finest_unit; total / calls->unit_ns > MOST_UNITS;)
		calls->unit_ns *= 10;
	vec_for_each(cell, &calls->cells) {
		struct weight *sum = &sums[cell->function];

		if (places[cell->function] != cell->place)
			*sum = (struct weight){};
		places[cell->function] = cell->place;
		cell->weight.wall_ns =
			to_units(cell->weight.wall_ns, &sum->wall_ns, calls->unit_ns);
		cell->weight.cpu_ns = to_units(cell->weight.cpu_ns, &sum->cpu_ns, calls->unit_ns);
	}
}

void call_cells_init(struct call_cells *calls, const struct timelines *timelines, size_t most_nodes)
{
	struct selection *selection = timelines->selection;
	auto_free u32 *numbers = NULL;
	struct call_tree tree;
	u32_vec walk = {};

	*calls = (struct call_cells){};
	call_tree_init(&tree, &selection->names, MERGE_BY_NAME,
		       METRIC_BIT(metric_default(selection->rec)));
	add_cells(calls, &tree, timelines);
	numbers = call_tree_trim(&tree, most_nodes, &walk);
	vec_for_each(index, &walk) {
		const struct call_node *node = &tree.nodes.at[*index];

		*vec_push(&calls->nodes) =
			(struct cell_node){ numbers[node->parent], node->name, node->kind, 0 };
	}
	vec_for_each(cell, &calls->cells) {
		cell->node = numbers[cell->node];
		calls->nodes.at[cell->node].function = cell->function;
	}
	call_tree_deinit(&tree);
	vec_deinit(&walk);
	merge_cells(calls);
	round_cells(calls, selection->counts_events ? 1 : FINEST_UNIT);
}

void call_cells_deinit(struct call_cells *calls)
{
	vec_deinit(&calls->functions);
	vec_deinit(&calls->nodes);
	vec_deinit(&calls->cells);
}
