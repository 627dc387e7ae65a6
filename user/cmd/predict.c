// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "cmd/input.h"
#include "cmd/verbs.h"
#include "render/text/forecast_table.h"

#define MAX_RESOURCES 65536 /* CPUs, or jobs */
#define MAX_ROWS 256

enum {
	OPTION_JSON = 0x100,
	OPTION_CPUS,
	OPTION_WHAT_IF,
	OPTION_ORDER
};

static const struct option_spec options[] = {
	{ OPTION_CPUS, "cpus", "LIST", "on so many CPUs, with as many jobs, as in 4,16,64" },
	{ 'j', "jobs", "LIST", "with so many jobs, on the recorded CPUs or those of --cpus" },
	{ OPTION_WHAT_IF, "what-if", "NAME=4x",
	  "with that step, command or function so much faster" },
	{ OPTION_ORDER, "order", "ORDER", "in which jobs start: recorded (default) or best" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{},
};

struct request {
	struct input input;
	struct forecast_options forecast;
	bool json;
};

static void take_list(struct cmdline *line, u32_vec *numbers)
{
	range_vec ranges = {};
	bool good = ranges_parse(line->value, &ranges) && ranges.count;

	vec_for_each(range, &ranges) {
		good &= range->first && range->last <= MAX_RESOURCES;
		for (u32 number = range->first;
		     good && number <= range->last && numbers->count <= MAX_ROWS; number++)
			*vec_push(numbers) = number;
	}
	vec_deinit(&ranges);
	if (!good)
		cmdline_refuse_value(line, "numbers from 1 to 65536, as in 4,16,64 or 1-8");
}

static bool parse_order(const struct cmdline *line)
{
	if (strcasecmp(line->value, "best") != 0 && strcasecmp(line->value, "recorded") != 0)
		cmdline_refuse_value(line, "recorded or best");
	return !strcasecmp(line->value, "best");
}

static void parse(struct request *request, struct cmdline *line)
{
	struct forecast_options *forecast = &request->forecast;

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_CPUS || key == 'j')
			take_list(line, key == 'j' ? &forecast->jobs : &forecast->cpus);
		else if (key == OPTION_WHAT_IF)
			cmdline_check(changes_parse(&forecast->changes, line->value));
		else if (key == OPTION_ORDER)
			forecast->best_order = parse_order(line);
		else if (key == OPTION_JSON)
			request->json = true;
		else
			input_take_option(&request->input, line, key);
	}
	input_take_rest(&request->input, line);
	if (MAX(forecast->cpus.count, 1) * MAX(forecast->jobs.count, 1) > MAX_ROWS)
		cmdline_refuse(line, "--cpus and --jobs can make at most %d rows", MAX_ROWS);
}

static void check_recording(const struct input *input)
{
	if (input->rec.weights != WEIGHTS_LEDGER)
		message_check(error_remedy(
			error_create("%s is a perf.data, which does not say what its programs were "
				     "given, read or wrote",
				     input->path),
			"record the build with: wplat record -- COMMAND"));
	if (input->selection.scopes.count > MAX_GRAPHS)
		message_check(error_remedy(
			error_create("%s has %zu scopes, and at most %d are simulated", input->path,
				     input->selection.scopes.count, MAX_GRAPHS),
			"choose one with --scope"));
}

static void predict(struct request *request)
{
	struct selection *selection = &request->input.selection;
	struct predictor *predictors = predictors_create(selection);
	auto_free struct forecast *forecasts =
		xcalloc_array(selection->scopes.count, sizeof(*forecasts));
	struct estimate *estimates = NULL;

	if (request->forecast.changes.count)
		message_check(estimates_create(&estimates, selection, predictors,
					       &request->forecast.changes));
	for (u32 place = 0; place < selection->scopes.count; place++)
		forecast_init(&forecasts[place], &predictors[place], &request->forecast,
			      estimates ? &estimates[place] : NULL);
	(request->json ? forecast_json_write : forecast_text_write)(stdout, selection,
								    &request->forecast, forecasts);
	for (u32 place = 0; place < selection->scopes.count; place++)
		forecast_deinit(&forecasts[place]);
	estimates_destroy(estimates, selection);
	predictors_destroy(predictors, selection);
}

static int run_predict(struct cmdline *line)
{
	struct request request = {};

	parse(&request, line);
	request.input.ignores_code = !request.forecast.changes.count;
	request.input.wants = WANT_TIME;
	input_open(&request.input, true);
	check_recording(&request.input);
	predict(&request);
	vec_deinit(&request.forecast.cpus);
	vec_deinit(&request.forecast.jobs);
	changes_deinit(&request.forecast.changes);
	input_close(&request.input);
	return EXIT_SUCCESS;
}

const struct verb predict_verb = {
	.name = "predict",
	.summary = "say what a build would take on other CPUs, or after a change",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat predict                          on 1 to 64 CPUs, and the best what-ifs\n"
		"  wplat predict --cpus 4,16,64           with as many jobs as CPUs\n"
		"  wplat predict --jobs 16                on the recorded CPUs\n"
		"  wplat predict --what-if 'link *=4x'    with every link four times as fast\n"
		"  wplat predict --order best             with the longest chains started first\n",
	.description =
		"Makes a graph of the recorded build, from the files that its steps wrote and read, "
		"from who waited for whom, and from when a job slot stood free. It then replays that "
		"graph on other numbers of CPUs and slots.\n"
		"The low end of a range takes only the dependencies that were seen, and the high end "
		"also those that may have been hidden. Both are widened by the error of a replay as "
		"recorded. Peak memory adds up the peaks of the processes that would run together.",
	.sample = "$ wplat predict --cpus 1,2,4,16,64\n"
		  "make: 7.24 s elapsed on 1 CPU with 1 job; replayed, it takes 7.24 s (-0.0%)\n"
		  "\n"
		  "  CPUs   Jobs   Elapsed                 Range  Speed-up  Peak memory\n"
		  "     1      1    6.95 s      6.74 s to 7.16 s     1.04x     112.0 MB\n"
		  "     2      2    3.48 s      3.38 s to 4.54 s     2.08x     153.9 MB\n"
		  "     4      4    2.12 s      2.06 s to 2.95 s     3.41x     202.5 MB\n"
		  "    16     16    1.40 s      1.36 s to 2.10 s     5.16x     692.8 MB\n"
		  "    64     64    1.35 s      1.31 s to 2.03 s     5.36x    1270.5 MB\n"
		  "...\n",
	.options = (const struct option_spec *const[]){ input_options, options, NULL },
	.run = run_predict,
};
