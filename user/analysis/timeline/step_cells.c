// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/step_cells.h"

static int compare_cells(const void *left, const void *right)
{
	const struct step_cell *a = left, *b = right;

	return COMPARE(a->place, b->place)	     ?:
		       COMPARE(a->bucket, b->bucket) ?:
		       COMPARE(a->bar, b->bar)	     ?:
						       COMPARE(a->comm, b->comm);
}

static int compare_idles(const void *left, const void *right)
{
	const struct idle_cell *a = left, *b = right;

	return COMPARE(a->place, b->place)	     ?:
		       COMPARE(a->bucket, b->bucket) ?:
		       COMPARE(a->reach, b->reach)   ?:
						       COMPARE(a->bar, b->bar);
}

struct idle_reader {
	struct step_cells *steps;
	const struct timelines *timelines;
};

static u32 bucket_at(const struct timeline *timeline, u64 time)
{
	return MIN((MAX(time, timeline->start) - timeline->start) / timeline->bucket_ns,
		   timeline->cpu_ns.count - 1);
}

/* A recorded gap is cut into buckets. Those that were only added up lie anywhere in a life. */
static void add_gap(const struct weighted_sample *gap, void *context)
{
	const struct idle_reader *reader = context;
	struct selection *selection = reader->timelines->selection;
	const struct account *account = gap->labels.account;
	u32 place = gap->labels.place;
	const struct timeline *timeline = &reader->timelines->at[place];
	u32 bar = account ? timelines_bar_of(reader->timelines, place, account) : 0, first, last;
	u64 start = gap->time - MIN(gap->weight.wall_ns, gap->time), end = gap->time;

	if (!bar--)
		return;
	if (!gap->count) {
		start = account->label.opened;
		end = selection_clocks(selection)->closed[account - selection->rec->accounts.at];
	}
	first = bucket_at(timeline, start);
	last = MAX(bucket_at(timeline, end - !!end), first);
	if (!gap->count)
		*vec_push(&reader->steps->idles) =
			(struct idle_cell){ place, first, last - first, bar, gap->weight.wall_ns };
	for (u32 bucket = first; gap->count && bucket <= last; bucket++)
		*vec_push(&reader->steps->idles) =
			(struct idle_cell){ place, bucket, 0, bar,
					    overlap(start, end,
						    timeline_bucket_start(timeline, bucket),
						    timeline_bucket_start(timeline, bucket + 1)) };
}

static void find_idles(struct step_cells *steps, const struct timelines *timelines)
{
	struct query query = { SOURCE_IDLE, .gaps_by_thread = true, .gap_rule = GAP_TO_OWNER };
	size_t kept = 0;

	if (timelines->selection->rec->weights != WEIGHTS_LEDGER)
		return;
	query_for_each(timelines->selection, &query, add_gap, NULL,
		       &(struct idle_reader){ steps, timelines });
	vec_sort(&steps->idles, compare_idles);
	vec_for_each(cell, &steps->idles) {
		if (kept && !compare_idles(cell, &steps->idles.at[kept - 1]))
			steps->idles.at[kept - 1].ns += cell->ns;
		else
			steps->idles.at[kept++] = *cell;
	}
	steps->idles.count = kept;
}

static void mark_path(struct step_cells *steps, const struct timelines *timelines, u32 place,
		      const path_part_vec *parts)
{
	const struct timeline *timeline = &timelines->at[place];
	auto_free u32 *latest = xcalloc_array(timeline->bars.count, sizeof(u32)); /* index + 1 */

	vec_for_each(part, parts) {
		u32 bar = part->account ? timelines_bar_of(timelines, place, part->account) : 0;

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

void step_cells_init(struct step_cells *steps, const struct timelines *timelines,
		     const struct paths *paths)
{
	const struct table *cells = &timelines->cells;

	*steps = (struct step_cells){};
	for (u32 row = 0; row < cells->rows.count; row++) {
		const struct sample_labels *labels = table_labels(cells, row);
		struct costs costs = table_costs(cells, row);

		if (labels->account)
			*vec_push(&steps->cells) = (struct step_cell){
				labels->place,
				labels->bucket,
				labels->reach,
				timelines_bar_of(timelines, labels->place, labels->account) - 1,
				table_comm(cells, row),
				costs.nr_samples,
				{ costs.wall_ns, costs.cpu_ns + costs.events },
			};
	}
	vec_sort(&steps->cells, compare_cells);
	find_idles(steps, timelines);
	for (u32 place = 0; paths && place < paths->scopes.count; place++)
		mark_path(steps, timelines, place, &paths->scopes.at[place]);
}

void step_cells_deinit(struct step_cells *steps)
{
	vec_deinit(&steps->cells);
	vec_deinit(&steps->idles);
	vec_deinit(&steps->marks);
}
