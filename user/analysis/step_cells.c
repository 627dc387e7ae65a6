// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/metric.h"
#include "analysis/path.h"
#include "analysis/step_cells.h"

struct builder {
	struct step_cells *steps;
	struct selection *selection;
	const struct timeline *timelines;
	struct map bars; /* from a scope's place and a step to an index + 1 */
	struct interner index;
	struct step_cell cell; /* of the slice in hand */
};

static u64 bar_key(struct builder *builder, u32 place, const struct step *step)
{
	return (u64)place << 32 | (step - names_steps(&builder->selection->names)->all.at);
}

static void add_part(const struct slice *part, void *context)
{
	struct builder *builder = context;
	bool added;
	u32 index;

	builder->cell.bucket = part->quantum;
	index = interner_add(&builder->index, &builder->cell, offsetof(struct step_cell, weight),
			     &added);
	if (added)
		*vec_push(&builder->steps->cells) = builder->cell;
	weight_add(&builder->steps->cells.at[index].weight, part->weight);
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	struct names *names = &builder->selection->names;
	u32 place = builder->selection->place[slice->account->label.scope] - 1;
	u64 key = bar_key(builder, place, names_step(names, slice->account));

	builder->cell = (struct step_cell){ .place = place,
					    .bar = map_get(&builder->bars, key) - 1,
					    .comm = key_value(names, KEY_COMM, slice) };
	timeline_for_each_part(&builder->timelines[place], slice, add_part, builder);
}

static int compare_cells(const void *left, const void *right)
{
	const struct step_cell *a = left, *b = right;

	return COMPARE(a->place, b->place)	     ?:
		       COMPARE(a->bucket, b->bucket) ?:
		       COMPARE(a->bar, b->bar)	     ?:
						       COMPARE(a->comm, b->comm);
}

static void mark_path(struct builder *builder, u32 place, const path_part_vec *parts)
{
	const struct timeline *timeline = &builder->timelines[place];
	auto_free u32 *latest = xcalloc_array(timeline->bars.count, sizeof(u32)); /* index + 1 */
	struct step_cells *steps = builder->steps;

	vec_for_each(part, parts) {
		const struct step *step =
			part->account ? names_step(&builder->selection->names, part->account) :
					NULL;
		u32 bar = step ? map_get(&builder->bars, bar_key(builder, place, step)) : 0;

		if (!bar--)
			continue;
		if (!latest[bar] ||
		    steps->marks.at[latest[bar] - 1].end + timeline->bucket_ns < part->start) {
			*vec_push(&steps->marks) = (struct path_mark){ place, bar, part->start, 0 };
			latest[bar] = steps->marks.count;
		}
		steps->marks.at[latest[bar] - 1].end = part->end;
	}
}

void step_cells_init(struct step_cells *steps, struct selection *selection,
		     const struct timeline *timelines)
{
	struct builder builder = { steps, selection, timelines, .bars = {} };
	struct paths paths = {};

	*steps = (struct step_cells){};
	for (u32 place = 0; place < selection->scopes.count; place++)
		vec_for_each(bar, &timelines[place].bars)
			map_set(&builder.bars, bar_key(&builder, place, bar->step),
				bar - timelines[place].bars.at + 1);
	selection_for_each_slice(selection, add_slice, &builder);
	interner_deinit(&builder.index);
	vec_sort(&steps->cells, compare_cells);
	if (metric_is_recorded(METRIC_OFF_CPU, selection->rec))
		paths_init(&paths, selection);
	for (u32 place = 0; place < paths.scopes.count; place++)
		mark_path(&builder, place, &paths.scopes.at[place]);
	paths_deinit(&paths);
	map_deinit(&builder.bars);
}

void step_cells_deinit(struct step_cells *steps)
{
	vec_deinit(&steps->cells);
	vec_deinit(&steps->marks);
}
