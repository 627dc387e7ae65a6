// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/balance.h"

static u64 less(u64 amount, u64 part)
{
	return amount - MIN(amount, part);
}

/* The share of @amount that goes with the growth of a running sum from @before to @after. */
static u64 share(u64 amount, u64 before, u64 after, u64 whole)
{
	return scale(amount, after, whole) - scale(amount, before, whole);
}

static void fill_cell(struct scope_balance *balance, u32 index, const struct scope *scope,
		      struct run_clock clock)
{
	const struct cells *cells = &balance->cells;
	struct cell_balance *cell = &balance->at[index];
	u64 from = index ? cells_start(cells, index) : scope->began;
	u64 to = index + 1 < cells->count ? cells_start(cells, index + 1) : scope_end(scope);
	u64 room = run_clock_between(clock, from, to);

	cell->idle_ns = less(to, from) - room;
	cell->kept = cell->placed;
	if (cell->placed.wall_ns > room)
		cell->kept = (struct weight){ room, scale(cell->placed.cpu_ns, room,
							  cell->placed.wall_ns) };
	/* For now, all the room that it has to spare. */
	cell->unplaced.wall_ns = room - cell->kept.wall_ns;
}

/* Shares out what the cells lack of the idle and the busy time that they hold together. */
static void share_rest(struct cell_balance *cells, u32 count, u64 short_gaps,
		       struct weight unplaced)
{
	u64 spare = 0, seen = 0, both;

	for (const struct cell_balance *cell = cells; cell < cells + count; cell++) {
		spare += cell->unplaced.wall_ns;
		short_gaps = less(short_gaps, cell->idle_ns);
		unplaced.wall_ns = less(unplaced.wall_ns, cell->kept.wall_ns);
		unplaced.cpu_ns = less(unplaced.cpu_ns, cell->kept.cpu_ns);
	}
	short_gaps = MIN(short_gaps, spare);
	/* A ledger fills all the room, but the samples of a perf.data need not. */
	both = MIN(short_gaps + unplaced.wall_ns, spare);
	for (struct cell_balance *cell = cells; cell < cells + count; cell++) {
		u64 before = seen, idle;

		seen += cell->unplaced.wall_ns;
		idle = share(short_gaps, before, seen, spare);
		cell->idle_ns += idle;
		cell->unplaced.wall_ns =
			unplaced.wall_ns ? less(share(both, before, seen, spare), idle) : 0;
		cell->unplaced.cpu_ns = share(unplaced.cpu_ns, before, seen, spare);
	}
}

struct scope_balance *balances_create(const struct selection *selection, const struct grid *grid)
{
	struct scope_balance *balances = xcalloc_array(selection->scopes.count, sizeof(*balances));

	for (u32 place = 0; place < selection->scopes.count; place++) {
		balances[place].cells = cells_of_scope(selection, place, grid);
		balances[place].at =
			xcalloc_array(balances[place].cells.count, sizeof(struct cell_balance));
	}
	return balances;
}

void balances_settle(struct scope_balance *balances, struct selection *selection)
{
	for (u32 place = 0; place < selection->scopes.count; place++) {
		struct run_clock clock = run_clock_of_scope(selection_clocks(selection),
							    selection->scopes.at[place]);
		const struct stretch *stretch = &selection->stretches[place];
		const struct scope *scope = selection_scope(selection, place);
		struct scope_balance *balance = &balances[place];

		for (u32 cell = 0; cell < balance->cells.count; cell++)
			fill_cell(balance, cell, scope, clock);
		if (selection->settled)
			share_rest(balance->at + 1, balance->cells.count - 2, stretch->idle_ns,
				   stretch->busy);
		else
			share_rest(balance->at, balance->cells.count, stretch->idle_ns,
				   stretch->busy);
	}
}

void balances_destroy(struct scope_balance *balances, const struct selection *selection)
{
	for (u32 place = 0; balances && place < selection->scopes.count; place++)
		free(balances[place].at);
	free(balances);
}

void balance_rewind(struct scope_balance *balance)
{
	for (u32 i = 0; i < balance->cells.count; i++)
		balance->at[i].seen = (struct weight){};
}

void balance_fit(struct cell_balance *cell, struct weight *weight)
{
	struct weight before = cell->seen;

	if (cell->kept.wall_ns == cell->placed.wall_ns)
		return;
	weight_add(&cell->seen, *weight);
	weight->wall_ns =
		share(cell->kept.wall_ns, before.wall_ns, cell->seen.wall_ns, cell->placed.wall_ns);
	weight->cpu_ns =
		share(cell->kept.cpu_ns, before.cpu_ns, cell->seen.cpu_ns, cell->placed.cpu_ns);
}
