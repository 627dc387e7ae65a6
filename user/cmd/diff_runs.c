// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "cmd/diff_runs.h"
#include "render/text/diff_json.h"
#include "render/text/gate_words.h"

void diff_runs_take(struct diff_runs *runs, struct cmdline *line, enum side side)
{
	/* A pattern that the shell has expanded to nothing leaves the next option here. */
	if (!strncmp(line->value, "--", 2))
		cmdline_refuse_value(line, "recordings");
	*vec_push(&runs->paths[side]) = line->value;
	while (*cmdline_rest(line) && **cmdline_rest(line) != '-')
		*vec_push(&runs->paths[side]) = cmdline_take_word(line);
}

/* A run that counted twice would make the noise look smaller. */
static void refuse_repeats(const typed_vec *paths, const struct cmdline *line, enum side side)
{
	struct interner seen = {};

	vec_for_each(path, paths) {
		struct stat status;
		bool added = true;

		if (!stat(*path, &status))
			interner_add(&seen, (u64[]){ status.st_dev, status.st_ino },
				     2 * sizeof(u64), &added);
		if (!added)
			cmdline_refuse(line, "--%s has %s twice, and a run counts once",
				       diff_side_names[side], *path);
	}
	interner_deinit(&seen);
}

void diff_runs_check(const struct diff_runs *runs, const struct cmdline *line)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		if (!runs->paths[side].count)
			cmdline_refuse(line,
				       "--%s needs --%s, with the recordings of the other side",
				       diff_side_names[!side], diff_side_names[side]);
		refuse_repeats(&runs->paths[side], line, side);
	}
}

void diff_open_input(struct input *input, bool has_limit)
{
	input->is_one_of_two = true;
	input_open(input, true);
	if (input->rec.weights == WEIGHTS_CPU &&
	    (input->wants == WANT_TIME || !input->selection.counts_events))
		message_check(error_remedy(
			error_create("%s has no wall time to compare", input->path), "compare %s",
			input->selection.counts_events ?
				"the counts of two recordings with: wplat diff BEFORE AFTER" :
				"CPU time with: perf diff"));
	if (input->rec.weights == WEIGHTS_PERF)
		message_note(
			"%s is weighted by samples alone, so the rows need not add up to the change",
			input->path);
	if (has_limit && input->rec.end != RECORDING_WHOLE)
		message_check(error_remedy(
			error_create("--fail-over needs whole recordings, and %s is not",
				     input->path),
			"record it again"));
}

static void read_run(struct diff_runs *runs, const struct input *model, enum side side,
		     const char *path)
{
	struct input input = *model;

	input.path = path;
	input.ignores_code = !key_list_has_code(&runs->set.keys);
	diff_open_input(&input, runs->gate.limit.text);
	run_set_add(&runs->set, &input.selection, side, path);
	input.filter = (struct filter){}; /* it is the model's */
	input_close(&input);
}

static void warn_of_differences(const struct run_set *set)
{
	vec_for_each(difference, &set->differences)
		message_warn(error_create(
			"the recordings differ in %s: %s in %s, then %s in %s",
			difference->fact->title, interner_get(&set->texts, difference->values[0]),
			set->runs.at[0].path, interner_get(&set->texts, difference->values[1]),
			set->runs.at[difference->run].path));
}

static void check_scopes(const struct gate *gate)
{
	const struct run_set *set = gate->set;

	if (!gate->scopes.count)
		message_check(error_remedy(error_create("the two sides have no scope in common"),
					   "wplat report shows the scopes of each recording"));
	for (enum side side = 0; side < NR_SIDES; side++) {
		const u32_vec *alone = &gate->alone[side];

		if (alone->count)
			message_warn(error_create(
				"only --%s has the scope '%s'%s, which is left out",
				diff_side_names[side],
				interner_get(&set->texts, set->scope_names.at[*alone->at]),
				alone->count > 1 ?
					style_figure(", with %zu more", alone->count - 1).text :
					""));
	}
}

void diff_runs_compare(struct diff_runs *runs, const struct input *model)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		vec_for_each(path, &runs->paths[side])
			read_run(runs, model, side, *path);
	run_set_settle(&runs->set);
	runs->gate.set = &runs->set;
	gate_compute(&runs->gate);
	check_scopes(&runs->gate);
	warn_of_differences(&runs->set);
}

int diff_runs_judge(const struct diff_runs *runs)
{
	const struct gate *gate = &runs->gate;

	if (gate->limit.text && runs->set.runs.count == NR_SIDES)
		message_warn(error_remedy(
			error_create(
				"with one run a side the noise is unknown, so nothing can fail"),
			"record more, or apply the limit as it is: wplat diff BEFORE AFTER --fail-over %s",
			gate->limit.text));
	vec_for_each(scope, &gate->scopes)
		if (scope->outcome == GATE_FAIL)
			message_note("%s is %s slower (%+.1f%%), which is over the limit of %s",
				     scope->name, gate_time_text(scope->whole.elapsed.change).text,
				     scope->whole.elapsed.percent, gate->limit.text);
	return gate->outcome == GATE_FAIL ? EXIT_SLOWER : EXIT_SUCCESS;
}

void diff_runs_deinit(struct diff_runs *runs)
{
	gate_deinit(&runs->gate);
	run_set_deinit(&runs->set);
	for (enum side side = 0; side < NR_SIDES; side++)
		vec_deinit(&runs->paths[side]);
}
