// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/legs.h"
#include "render/advice.h"
#include "render/json.h"
#include "render/path_table.h"
#include "render/table.h"

static void put_times(FILE *out, const char *start, const struct leg *leg)
{
	fprintf(out, "%8s  %8s  %6.1f%%", start, style_time(leg->measure.weight.wall_ns).text,
		leg->measure.latency);
	for (int state = 0; state < NR_PATH_STATES; state++)
		fprintf(out, "  %8s", leg->ns[state] ? style_time(leg->ns[state]).text : "");
	fputs("  ", out);
}

static void put_leg(FILE *out, const struct names *names, const struct scope *scope,
		    const struct leg *leg)
{
	const struct path_part *block = leg->longest_block;

	put_times(out, style_offset(leg->start - scope->began).text, leg);
	style_put_name(out, names_text(names, leg->step), 0);
	if (block && block->cause != CAUSE_UNKNOWN &&
	    leg->ns[PATH_BLOCKED] > leg->ns[PATH_RUNNING]) {
		auto_free char *cause =
			advice_for_cause(block->cause, recording_string(names->rec, block->waker));

		fputs(", waiting ", out);
		style_put_name(out, cause, 0);
	}
	fputc('\n', out);
}

void path_text_write(FILE *out, const struct paths *paths, double percent_limit)
{
	const struct selection *selection = paths->selection;
	struct style style = style_for(out);
	struct legs legs;

	if (!paths->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < paths->scopes.count; place++) {
		const struct scope *scope = selection_scope(selection, place);

		legs_init(&legs, paths, place, percent_limit);
		table_put_scope(out, selection->rec, scope, !place);
		fprintf(out,
			"%s elapsed; the path ran for %s, was runnable for %s and blocked for %s\n",
			style_time(scope->elapsed_ns).text,
			style_time(legs.whole.ns[PATH_RUNNING]).text,
			style_time(legs.whole.ns[PATH_RUNNABLE]).text,
			style_time(legs.whole.ns[PATH_BLOCKED]).text);
		fprintf(out,
			"\n%s   Start      Wall  Latency   Running  Runnable   Blocked  Step%s\n",
			style.bold, style.plain);
		vec_for_each(leg, &legs.shown)
			put_leg(out, &selection->names, scope, leg);
		if (legs.rest.measure.weight.wall_ns) {
			fputs(style.dim, out);
			put_times(out, "", &legs.rest);
			fprintf(out, "[others, each under %g%%]%s\n", percent_limit, style.plain);
		}
		legs_deinit(&legs);
	}
}

static void put_part(FILE *out, struct names *names, const struct scope *scope,
		     const struct path_part *part)
{
	json_object *object = json_object_new_object();

	json_add_text(object, "comm", names_text(names, path_part_comm(names, part)));
	json_add_text(object, "step", names_text(names, path_part_step(names, part)));
	json_add_text(object, "state", path_state_names[part->state]);
	if (part->state == PATH_BLOCKED)
		json_add_text(object, "reason", cause_names[part->cause]);
	if (part->waker)
		json_add_text(object, "waker", recording_string(names->rec, part->waker));
	if (part->account) {
		json_add_number(object, "pid", part->account->label.pid);
		json_add_number(object, "tid", part->account->label.tid);
	}
	json_add_number(object, "start_ns", part->start - scope->began);
	json_add_number(object, "wall_ns", part->end - part->start);
	json_put(out, object);
}

/* A path can have millions of parts, so they are written as they are made. */
void path_json_write(FILE *out, const struct paths *paths)
{
	struct selection *selection = paths->selection;

	json_begin_array(out, json_outline(selection->rec), "scopes");
	for (u32 place = 0; place < paths->scopes.count; place++) {
		const struct scope *scope = selection_scope(selection, place);
		const path_part_vec *parts = &paths->scopes.at[place];

		fputs(place ? "," : "", out);
		json_begin_array(out, json_scope(selection->rec, scope), "rows");
		vec_for_each(part, parts) {
			fputs(part == parts->at ? "" : ",", out);
			put_part(out, &selection->names, scope, part);
		}
		json_end_array(out);
	}
	json_end_array(out);
	fputc('\n', out);
}
