// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/segments.h"
#include "render/format/advice.h"
#include "render/format/json.h"
#include "render/text/columns.h"
#include "render/text/path_table.h"

static void put_times(FILE *out, const char *start, const struct segment *segment)
{
	fprintf(out, "%8s  %8s  %6.1f%%", start, style_time(segment->measure.cost.wall_ns).text,
		segment->measure.latency);
	for (int state = 0; state < NR_PATH_STATES; state++)
		fprintf(out, "  %8s",
			segment->ns[state] ? style_time(segment->ns[state]).text : "");
	fputs("  ", out);
}

static void put_block(FILE *out, const struct recording *rec, const struct segment *segment)
{
	const struct path_part *usual = segment_usual_block(segment);
	const struct path_part *block = usual ?: segment->longest_block;
	enum cause cause = usual ? usual->cause : segment_main_cause(segment);
	auto_free char *words = advice_for_cause(
		cause, recording_string(rec, block->cause == cause ? block->waker : 0));
	u32 object = usual ? rec->wait_objects.at[usual->object].name : 0;
	const char *syscall = usual ? usual->syscall : NULL;

	if (cause == CAUSE_UNKNOWN && !syscall && !object)
		return;
	fputs(", waiting", out);
	if (syscall) {
		fputs(" in ", out);
		style_put_name(out, syscall, 0);
	}
	if (object) {
		fputs(" on ", out);
		style_put_name(out, recording_string(rec, object), 0);
	}
	if (cause != CAUSE_UNKNOWN) {
		fputc(' ', out);
		style_put_name(out, words, 0);
	}
}

void path_put_reason(FILE *out, const struct names *names, const struct segment *segment)
{
	auto_free char *after = advice_for_start(names, &segment->after);

	if (segment->ns[PATH_BLOCKED] > segment->ns[PATH_RUNNING])
		put_block(out, names->rec, segment);
	if (after) {
		fprintf(out, "%s (", style_for(out).dim);
		style_put_name(out, after, 0);
		fprintf(out, ")%s", style_for(out).plain);
	}
}

static void put_segment(FILE *out, const struct names *names, const struct scope *scope,
			const struct segment *segment)
{
	put_times(out, style_offset(segment->start - scope->began).text, segment);
	style_put_name(out, names_text(names, segment->step), 0);
	path_put_reason(out, names, segment);
	fputc('\n', out);
}

void path_text_write(FILE *out, const struct paths *paths, double percent_limit, struct order order)
{
	const struct selection *selection = paths->selection;
	struct style style = style_for(out);
	struct segments segments;

	if (!paths->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < paths->scopes.count; place++) {
		const struct scope *scope = selection_scope(selection, place);

		segments_init(&segments, paths, place, percent_limit);
		segments_sort(&segments, order);
		columns_put_scope(out, selection, place, !place);
		fprintf(out, "; the path ran for %s, was runnable for %s and blocked for %s\n",
			style_time(segments.whole.ns[PATH_RUNNING]).text,
			style_time(segments.whole.ns[PATH_RUNNABLE]).text,
			style_time(segments.whole.ns[PATH_BLOCKED]).text);
		if (!paths->scopes.at[place].count) {
			fputs("\nThe filter keeps no part of it.\n", out);
			continue;
		}
		fprintf(out,
			"\n%s   Start      Wall  Latency   Running  Runnable   Blocked  Step%s\n",
			style.bold, style.plain);
		vec_for_each(segment, &segments.shown)
			put_segment(out, &selection->names, scope, segment);
		if (segments.rest.measure.cost.wall_ns) {
			fputs(style.dim, out);
			put_times(out, "", &segments.rest);
			fprintf(out, "[others, each under %g%%]%s\n", percent_limit, style.plain);
		}
		segments_deinit(&segments);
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
	if (part->syscall)
		json_add_text(object, "syscall", part->syscall);
	if (part->object)
		json_add_text(object, "object", wait_object_name(names->rec, part->object));
	if (part->after.kind != AFTER_NOTHING) {
		json_add_text(object, "after", dependency_kind_names[part->after.kind]);
		json_add_text(object, "after_step", names_text(names, part->after.step));
	}
	if (part->after.file)
		json_add_text(object, "after_file", recording_string(names->rec, part->after.file));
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
		json_begin_array(out, json_scope(selection, place), "rows");
		vec_for_each(part, parts) {
			fputs(part == parts->at ? "" : ",", out);
			put_part(out, &selection->names, scope, part);
		}
		json_end_array(out);
	}
	json_end_array(out);
	fputc('\n', out);
}
