// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/call_cells.h"
#include "analysis/call_trie.h"

/* Times get a coarser unit until they are under this many in all, since digits do not compress. */
#define MOST_UNITS 50000000
#define FINEST_UNIT 1000

struct builder {
	struct call_cells *calls;
	struct selection *selection;
	const struct timeline *timelines;
	struct call_trie trie;
	struct map functions;
	struct call_cell cell; /* of the slice in hand */
};

static u32 function_of(struct builder *builder, const struct slice *slice)
{
	struct cell_function function = { key_value(&builder->selection->names, KEY_DSO, slice),
					  key_value(&builder->selection->names, KEY_SYM, slice) };
	u64 key = (u64)function.dso << 32 | function.sym;
	u32 number = map_get(&builder->functions, key);

	if (!number) {
		*vec_push(&builder->calls->functions) = function;
		number = builder->calls->functions.count;
		map_set(&builder->functions, key, number);
	}
	return number - 1;
}

static void add_part(const struct slice *part, void *context)
{
	struct builder *builder = context;

	builder->cell.bucket = part->quantum;
	builder->cell.weight = part->weight;
	*vec_push(&builder->calls->cells) = builder->cell;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;

	builder->cell = (struct call_cell){
		.place = builder->selection->place[slice->account->label.scope] - 1,
		.node = call_trie_add(&builder->trie, slice),
		.function = function_of(builder, slice),
		.parallelism = slice->parallelism,
	};
	timeline_for_each_part(&builder->timelines[builder->cell.place], slice, add_part, builder);
}

static int compare_cells(const void *left, const void *right)
{
	const struct call_cell *a = left, *b = right;

	return COMPARE(a->place, b->place)		 ?:
		       COMPARE(a->bucket, b->bucket)	 ?:
		       COMPARE(a->node, b->node)	 ?:
		       COMPARE(a->function, b->function) ?:
							   COMPARE(a->parallelism, b->parallelism);
}

static void merge_cells(struct call_cells *calls)
{
	size_t kept = 0;

	vec_sort(&calls->cells, compare_cells);
	vec_for_each(cell, &calls->cells) {
		if (kept && !compare_cells(cell, &calls->cells.at[kept - 1]))
			weight_add(&calls->cells.at[kept - 1].weight, cell->weight);
		else
			calls->cells.at[kept++] = *cell;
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

static void round_cells(struct call_cells *calls)
{
	auto_free struct weight *sums = xcalloc_array(calls->functions.count, sizeof(*sums));
	auto_free u32 *places = xcalloc_array(calls->functions.count, sizeof(u32));
	u64 total = 0;

	vec_for_each(cell, &calls->cells)
		total += cell->weight.cpu_ns;
	for (calls->unit_ns = FINEST_UNIT; total / calls->unit_ns > MOST_UNITS;)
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

void call_cells_init(struct call_cells *calls, struct selection *selection,
		     const struct timeline *timelines, size_t most_nodes)
{
	struct builder builder = { calls, selection, timelines, .trie = {} };
	auto_free u32 *numbers = NULL;

	*calls = (struct call_cells){};
	call_trie_init(&builder.trie, &selection->names);
	selection_for_each_slice(selection, add_slice, &builder);
	numbers = call_trie_trim(&builder.trie, most_nodes);
	vec_for_each(node, &builder.trie.nodes)
		*vec_push(&calls->nodes) =
			(struct call_node){ node->parent, node->name, node->kind, 0 };
	vec_for_each(cell, &calls->cells) {
		cell->node = numbers[cell->node];
		calls->nodes.at[cell->node].function = cell->function;
	}
	call_trie_deinit(&builder.trie);
	map_deinit(&builder.functions);
	merge_cells(calls);
	round_cells(calls);
}

void call_cells_deinit(struct call_cells *calls)
{
	vec_deinit(&calls->functions);
	vec_deinit(&calls->nodes);
	vec_deinit(&calls->cells);
}
