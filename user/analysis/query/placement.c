// SPDX-License-Identifier: GPL-2.0-only
/*
 * An account's samples are laid end to end on its run clock. Each ends when it was taken, or later
 * if the one before it is in the way. That is how the time after the last sample, which they all
 * share, comes to lie after it.
 */
#include "analysis/query/on_cpu.h"
#include "analysis/query/placement.h"

struct placer {
	struct selection *selection;
	const struct run_clocks *clocks;
	struct cells *cells; /* by place */
	u64 *filled;	     /* by account: the reading up to which its time has been laid out */
	part_visitor *visit;
	void *context;
	/* The latest account's clock, and its readings at the account's two ends. */
	const struct account *account;
	struct run_clock clock;
	u64 opened;
	u64 closed;
	/* The cell that it was last in, by the time and by its clock. Most samples lie inside. */
	u32 cell;
	u64 cell_times[2];
	u64 cell_readings[2];
};

struct cells cells_of_scope(const struct selection *selection, u32 place, const struct grid *grid)
{
	const struct stretch *stretch = &selection->stretches[place];
	struct cells cells = { .from = stretch->start, .to = stretch->start + stretch->elapsed_ns };

	cells.origin = grid && grid->width ? selection->rec->began : cells.from;
	cells.width = grid ? grid->width ?: grid->widths[place] : MAX(stretch->elapsed_ns, 1);
	cells.first_bucket = (cells.from - cells.origin) / cells.width;
	cells.count = (MAX(cells.to, cells.from + 1) - 1 - cells.origin) / cells.width -
		      cells.first_bucket + 3;
	return cells;
}

u64 cells_start(const struct cells *cells, u32 cell)
{
	u64 start = cells->origin + (cells->first_bucket + cell - 1ULL) * cells->width;

	return MIN(MAX(start, cells->from), cells->to);
}

/* What hangs over an end of the scope belongs to the cell at that end. */
static u32 cell_at(const struct cells *cells, const struct scope *scope, u64 time)
{
	time = MIN(MAX(time, scope->began), scope->began + MAX(scope->elapsed_ns, 1) - 1);
	if (time < cells->from)
		return 0;
	if (time >= cells->to && scope->elapsed_ns)
		return cells->count - 1;
	return (time - cells->origin) / cells->width - cells->first_bucket + 1;
}

static void turn_to_account(struct placer *placer, const struct account *account, u32 index)
{
	const struct scope *scope = &placer->selection->rec->scopes.at[account->label.scope];
	u64 opened = MIN(MAX(account->label.opened, scope->began), scope_end(scope));

	placer->account = account;
	placer->cell_readings[1] = 0;
	placer->clock = run_clock_of_account(placer->clocks, index);
	placer->opened = run_clock_read(placer->clock, opened);
	placer->closed = run_clock_read(placer->clock, MAX(placer->clocks->closed[index], opened));
	/* A thread runs on for a moment after its exit record. */
	placer->closed = MAX(placer->closed, MIN(placer->opened + account->total.cpu_ns,
						 run_clock_read(placer->clock, scope_end(scope))));
}

static struct weight part_of(struct weight whole, u64 from, u64 to, u64 length)
{
	if (to - from == length)
		return whole;
	return (struct weight){
		scale(whole.wall_ns, to, length) - scale(whole.wall_ns, from, length),
		scale(whole.cpu_ns, to, length) - scale(whole.cpu_ns, from, length),
	};
}

static void turn_to_cell(struct placer *placer, const struct cells *cells,
			 const struct scope *scope, u64 reading)
{
	u32 cell = cell_at(cells, scope, run_clock_time(placer->clock, reading));
	u64 end = cell + 1 < cells->count ? cells_start(cells, cell + 1) : ~0ULL;

	placer->cell = cell;
	placer->cell_times[0] = cell ? cells_start(cells, cell) : 0;
	placer->cell_times[1] = end < scope_end(scope) ? end : ~0ULL;
	placer->cell_readings[0] = run_clock_read(placer->clock, placer->cell_times[0]);
	placer->cell_readings[1] =
		end < scope_end(scope) ? run_clock_read(placer->clock, end) : ~0ULL;
}

/* The sample is spread evenly between two readings. */
static void spread(struct placer *placer, const struct weighted_sample *sample, u64 start, u64 end)
{
	const struct cells *cells = &placer->cells[sample->labels.place];
	const struct scope *scope = selection_scope(placer->selection, sample->labels.place);
	u64 uncounted = sample->count, taken = sample->time - !!sample->time;
	struct weighted_sample part = *sample;

	end = MAX(end, start + 1);
	for (u64 at = start, next; at < end; at = next) {
		if (at < placer->cell_readings[0] || at >= placer->cell_readings[1])
			turn_to_cell(placer, cells, scope, at);
		next = placer->cell_readings[1] > at ? MIN(placer->cell_readings[1], end) : end;
		part.labels.bucket = placer->cell;
		part.weight = part_of(sample->weight, at - start, next - start, end - start);
		part.count = taken >= placer->cell_times[0] && taken < placer->cell_times[1] ?
				     uncounted :
				     0;
		uncounted -= part.count;
		placer->visit(&part, placer->context);
	}
	if (!uncounted)
		return;
	part.labels.bucket = cell_at(cells, scope, taken);
	part.weight = (struct weight){};
	part.count = uncounted;
	placer->visit(&part, placer->context);
}

/* Nothing says when in its account's life it ran. */
static void leave_unplaced(struct placer *placer, const struct weighted_sample *sample)
{
	const struct cells *cells = &placer->cells[sample->labels.place];
	const struct scope *scope = selection_scope(placer->selection, sample->labels.place);
	u64 last = MAX(placer->closed, placer->opened + 1) - 1;
	struct weighted_sample part = *sample;

	part.labels.bucket = cell_at(cells, scope, run_clock_time(placer->clock, placer->opened));
	part.labels.reach =
		cell_at(cells, scope, run_clock_time(placer->clock, last)) - part.labels.bucket;
	placer->visit(&part, placer->context);
}

static void place_sample(const struct weighted_sample *sample, void *context)
{
	struct placer *placer = context;
	const struct recording *rec = placer->selection->rec;
	u32 index = sample->labels.account - rec->accounts.at;
	u64 length = sample->counts_events ? 1 : MAX(sample->weight.cpu_ns, sample->weight.wall_ns);
	u64 start, end;

	if (sample->labels.account != placer->account)
		turn_to_account(placer, sample->labels.account, index);
	if (sample->number) {
		end = run_clock_read(placer->clock, sample->time);
		start = MAX(end - MIN(end, length), placer->opened);
		/* perf's periods are no shares of a total, so they have nothing to make room for. */
		if (rec->weights == WEIGHTS_LEDGER) {
			start = MAX(start, placer->filled[index]);
			end = MIN(start + length, MAX(placer->closed, end));
		}
		placer->filled[index] = end;
		spread(placer, sample, MIN(start, end - !!end), end);
	} else if (sample->stand_in == NAME_UNSAMPLED && placer->clocks->by_account) {
		spread(placer, sample, placer->opened,
		       MIN(placer->opened + length, placer->closed));
	} else if (placer->closed - placer->opened <= length + length / 2) {
		/* It ran for most of its life. */
		spread(placer, sample, placer->opened, placer->closed);
	} else {
		leave_unplaced(placer, sample);
	}
}

void placement_for_each_part(struct selection *selection, const struct grid *grid,
			     part_visitor *visit, void *context)
{
	auto_free struct cells *cells = xcalloc_array(selection->scopes.count, sizeof(*cells));
	auto_free u64 *filled = xcalloc_array(selection->rec->accounts.count, sizeof(u64));
	struct placer placer = { selection,	 selection_clocks(selection), cells, filled,
				 .visit = visit, .context = context };

	for (u32 place = 0; place < selection->scopes.count; place++)
		cells[place] = cells_of_scope(selection, place, grid);
	on_cpu_for_each_sample(selection, place_sample, &placer);
}
