// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/thread_lanes.h"
#include "render/html/html_threads.h"
#include "render/html/html_waits.h"

#define MAX_CELLS 100000
#define MAX_CELLS_IN_SPANS 25000 /* a page has several choices of spans */

static const struct {
	const char *column;
	const char *field;
} states[NR_LANE_STATES] = {
	[LANE_RUNNING] = { "lanes.running", "running_ns" },
	[LANE_RUNNABLE] = { "lanes.runnable", "runnable_ns" },
	[LANE_LOCK] = { "lanes.lock", "lock_ns" },
	[LANE_DISK] = { "lanes.disk", "disk_ns" },
	[LANE_ASLEEP] = { "lanes.asleep", "asleep_ns" },
};

struct listed_cell {
	const struct scope_lanes *scope;
	const struct lane_cell *cell;
};

typedef VEC(struct listed_cell) listed_cell_vec;

static void add_lanes(json_object *object, const struct recording *rec,
		      const struct scope_lanes *scope, listed_cell_vec *cells)
{
	json_object *lanes = json_add_array(object, "lanes");

	json_add_number(object, "nr_threads", scope->nr_threads);
	json_add_number(object, "cell_ns", scope->cell_ns);
	json_add_number(object, "nr_cells", scope->nr_cells);
	vec_for_each(lane, &scope->lanes) {
		json_object *item = json_append_object(lanes);

		json_add_number(item, "tid", lane->account->label.tid);
		json_add_text(item, "comm", recording_string(rec, lane->account->label.comm));
		json_add_number(item, "first", cells->count);
		for (enum lane_state state = 0; state < NR_LANE_STATES; state++)
			json_add_number(item, states[state].field, lane->ns[state]);
		for (u32 at = 0; at < scope->nr_cells; at++)
			*vec_push(cells) = (struct listed_cell){ scope, &lane->cells[at] };
	}
}

/* Why the lanes lack some waits, or "". */
static const char *caveat_of(const struct recording *rec)
{
	if (!metric_is_recorded(METRIC_OFF_CPU, rec))
		return "Only running time is known, from samples: record with --off-cpu.";
	if (waits_count(rec) > HTML_MANY_WAITS)
		return "There are too many waits to draw, so the lanes have only running time.";
	if (!recording_has_every_wait(rec))
		return "The recording lacks some waits, and the lanes are blank there.";
	if (!recording_sees_wakeups(rec))
		return "No wake-up was seen, so a sleep includes the wait for a CPU after it.";
	return "";
}

void html_threads_add(struct html_page *page, json_object *scopes)
{
	struct selection *selection = page->selection;
	const struct recording *rec = selection->rec;
	bool with_waits =
		metric_is_recorded(METRIC_OFF_CPU, rec) && waits_count(rec) <= HTML_MANY_WAITS;
	listed_cell_vec cells = {};
	struct scope_lanes *all;

	if (rec->weights == WEIGHTS_CPU || selection->counts_events)
		return;
	all = thread_lanes_create(selection, selection->spans ? MAX_CELLS_IN_SPANS : MAX_CELLS,
				  with_waits);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *object;

		if (!all[place].lanes.count)
			continue;
		object = json_add_object(json_object_array_get_idx(scopes, place), "threads");
		json_add_text(object, "caveat", caveat_of(rec));
		add_lanes(object, rec, &all[place], &cells);
	}
	for (enum lane_state state = 0; state < NR_LANE_STATES; state++)
		HTML_COLUMN(page, states[state].column, HTML_PLAIN, &cells,
			    lane_cell_percent(it->scope, it->cell, state));
	HTML_COLUMN(page, "lanes.object", HTML_PLAIN, &cells,
		    it->cell->object ? names_string(&selection->names, it->cell->object) : 0);
	HTML_COLUMN(page, "lanes.culprit", HTML_PLAIN, &cells,
		    it->cell->culprit ? names_string(&selection->names, it->cell->culprit) : 0);
	vec_deinit(&cells);
	thread_lanes_destroy(all, selection);
}
