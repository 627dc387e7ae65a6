// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/metrics.h"
#include "cmd/input.h"
#include "cmd/key_help.h"
#include "cmd/verbs.h"
#include "render/text/waits_table.h"

#define DEFAULT_PERCENT_LIMIT 0.1

enum {
	OPTION_JSON = 0x100,
	OPTION_OFF_CPU,
	OPTION_PERCENT_LIMIT
};

static const struct option_spec options[] = {
	{ 's', "sort", "KEYS", wait_key_help },
	{ 'g', "call-graph", NULL, "show the stack that waited" },
	{ OPTION_OFF_CPU, "off-cpu", NULL, "every thread's sleep, idle scope or not" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "leave out rows under N% of the elapsed time (default 0.1)" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{},
};

static void note_limits(const struct recording *rec, const struct wait_options *wanted)
{
	if (!recording_says(rec, "engine", "module"))
		message_note(
			"the perf engine sees no wake-up, so it knows neither why a thread slept, "
			"nor where, nor how long it then queued: record with the module");
	else if (wanted->stacks && recording_says(rec, "stacks", "none"))
		message_note("this recording has no call stacks: record with -g");
}

static void note_filter(const struct input *input)
{
	const struct filter *filter = &input->filter;

	if ((filter->time.given || filter->parallelism.count) &&
	    !recording_has_every_wait(&input->rec))
		message_note(
			"short gaps and waits for a CPU were only added up, so this leaves out "
			"those of threads that also ran at other times: record with --off-cpu");
}

static int run_waits(struct cmdline *line)
{
	struct wait_options wanted = { .percent_limit = -1 };
	struct input input = {};
	struct waits_view view = { &input.selection, &wanted, {}, {} };
	bool json = false;

	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			cmdline_check(key_list_parse_for_waits(&wanted.keys, line->value));
		else if (key == 'g')
			wanted.stacks = true;
		else if (key == OPTION_OFF_CPU)
			wanted.blocked = true;
		else if (key == OPTION_PERCENT_LIMIT)
			wanted.percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_JSON)
			json = true;
		else
			input_take_option(&input, line, key);
	}
	if (wanted.percent_limit < 0)
		wanted.percent_limit = json ? 0 : DEFAULT_PERCENT_LIMIT;
	input_take_rest(&input, line);
	wanted.order = input_order(&input, WAIT_METRICS, 0);
	input_open(&input, true);
	input_require(&input, wanted.blocked ? METRIC_OFF_CPU : METRIC_WALL);
	waits_find(&input.selection, &wanted, &view.waits);
	delays_find(&input.selection, wanted.order, &view.delays);
	(json ? waits_json_write : waits_text_write)(stdout, &view);
	if (!fflush(stdout)) {
		note_limits(&input.rec, &wanted);
		note_filter(&input);
	}
	vec_deinit(&view.waits);
	vec_deinit(&view.delays);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct verb waits_verb = {
	.name = "waits",
	.summary = "show why nothing was running",
	.usage = "[OPTIONS]",
	.examples = "  wplat waits                  idle time by reason, and run-queue delays\n"
		    "  wplat waits -s step,reason   what each step of a build waited for\n"
		    "  wplat waits -g               with the stacks that waited\n"
		    "  wplat waits --off-cpu        all sleep, and who ended it\n",
	.description =
		"Each idle gap is charged to the thread that ended it. The reason is disk, timer, "
		"outside (a named process outside the scope woke it), interrupt (the network or "
		"another device) or runnable (it was ready, but was given no CPU). The rows add up "
		"to the idle time.\n"
		"A second table shows how long each command's threads queued for a CPU. Long delays "
		"mean more jobs than CPUs.",
	.sample = "$ wplat waits --percent-limit 0.5\n"
		  "sh: 13.3 s elapsed, 830 ms idle (6.2%)\n"
		  "\n"
		  "    Wall  Latency  Reason     Command          Woken by\n"
		  "  358 ms     2.7%  unknown    bash\n"
		  "  138 ms     1.0%  unknown    gcc\n"
		  "  106 ms     0.8%  runnable   bash\n"
		  "...\n",
	.options = (const struct option_spec *const[]){ input_options, options, order_options,
							filter_options, NULL },
	.run = run_waits,
};
