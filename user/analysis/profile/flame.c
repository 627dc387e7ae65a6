// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/flame.h"

void flame_table_init(struct table *table, struct selection *selection, u32 sources, u32 metrics,
		      bool by_parallelism)
{
	struct query query = { sources, { { KEY_COMM, KEY_STACK }, 2 }, .metrics = metrics };

	if (by_parallelism)
		key_list_add(&query.keys, KEY_PARALLELISM);
	table_init_from(table, selection, &query);
}

/* With several scopes, their names come first. */
static u32 heading_of(struct call_tree *tree, struct selection *selection,
		      const struct table *table, u32 row)
{
	const struct sample_labels *labels = table_labels(table, row);
	u32 scope = names_string(tree->names, selection_scope(selection, labels->place)->name);
	u32 node = selection->scopes.count > 1 ? call_tree_child(tree, 0, scope, CALL_HEADING) : 0;

	return labels->account ? call_tree_child(tree, node, table_comm(table, row), CALL_HEADING) :
				 node;
}

void flame_init(struct flame *flame, struct selection *selection, enum metric metric)
{
	struct call_tree *tree = &flame->tree;
	struct table table;

	flame->metric = metric;
	call_tree_init(tree, &selection->names, MERGE_BY_NAME, METRIC_BIT(metric));
	flame_table_init(&table, selection, metric_sources(metric), METRIC_BIT(metric), false);
	for (u32 row = 0; row < table.rows.count; row++)
		if (*cost_array_at(&table.costs, row))
			call_tree_add_row(tree, heading_of(tree, selection, &table, row), &table,
					  row);
	table_deinit(&table);
	call_tree_seal(tree);
	call_tree_sum_up(tree);
	call_tree_sort(tree);
}

void flame_deinit(struct flame *flame)
{
	call_tree_deinit(&flame->tree);
}

static double percent_of(const struct flame *flame, u64 ns)
{
	return flame_total(flame) ? 100 * (double)ns / (double)flame_total(flame) : 0;
}

static u64 rounded(const struct flame *flame, u64 cost)
{
	if (metric_infos[flame->metric].unit == METRIC_IN_65536THS)
		return (u64)(metric_serial_count(cost) * 1000 + 0.5);
	return metric_infos[flame->metric].unit == METRIC_IN_COUNT ? cost : (cost + 500) / 1000;
}

static struct flame_box box_of(const struct flame *flame, u32 index, u32 depth, u64 start)
{
	const struct call_node *nodes = flame->tree.nodes.at;
	u64 children_end = start, total = *call_tree_cost(&flame->tree, index);

	for (u32 child = nodes[index].first_child; child; child = nodes[child].next_sibling)
		children_end += *call_tree_cost(&flame->tree, child);
	return (struct flame_box){
		.node = index,
		.name = nodes[index].name,
		.kind = nodes[index].kind,
		.depth = depth,
		.start = start,
		.total = total,
		.self = rounded(flame, start + total) - rounded(flame, children_end),
		.start_percent = percent_of(flame, start),
		.percent = percent_of(flame, total),
	};
}

/* The node that is next at one level of a walk, and where it starts. */
struct level {
	u32 node;
	u64 start;
};

void flame_for_each_box(const struct flame *flame, double least_percent, flame_visitor *visit,
			void *context)
{
	VEC(struct level) levels = {};

	*vec_push(&levels) = (struct level){ flame->tree.nodes.at[0].first_child, 0 };
	while (levels.count) {
		struct level *level = &levels.at[levels.count - 1];
		const struct call_node *node = &flame->tree.nodes.at[level->node];
		struct flame_box box;

		if (!level->node) {
			levels.count--;
			continue;
		}
		box = box_of(flame, level->node, levels.count - 1, level->start);
		*level = (struct level){ node->next_sibling, box.start + box.total };
		if (box.percent < least_percent)
			continue;
		visit(&box, context);
		*vec_push(&levels) = (struct level){ node->first_child, box.start };
	}
	vec_deinit(&levels);
}

static void raise_height(const struct flame_box *box, void *context)
{
	u32 *height = context;

	*height = MAX(*height, box->depth + 1);
}

u32 flame_height(const struct flame *flame, double least_percent)
{
	u32 height = 0;

	flame_for_each_box(flame, least_percent, raise_height, &height);
	return height;
}
