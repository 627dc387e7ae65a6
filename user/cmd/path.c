// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/segments.h"
#include "cmd/input.h"
#include "cmd/path_notes.h"
#include "cmd/verbs.h"
#include "render/text/path_table.h"

enum {
	OPTION_JSON = 0x100,
	OPTION_PERCENT_LIMIT
};

static const struct option_spec options[] = {
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "put steps under N% of the elapsed time on one line (default 0.5)" },
	{ OPTION_JSON, "json", NULL, "print one JSON object, with every part" },
	{},
};

static int run_path(struct cmdline *line)
{
	double percent_limit = DEFAULT_SEGMENT_LIMIT;
	struct input input = {};
	struct paths paths;
	struct order order;
	bool json = false;

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_PERCENT_LIMIT)
			percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_JSON)
			json = true;
		else
			input_take_option(&input, line, key);
	}
	input_take_rest(&input, line);
	order = input_order(&input, METRIC_BIT(METRIC_WALL), ORDER_BY_START | ORDER_BY_DURATION);
	input.wants = WANT_TIME;
	input_open(&input, true);
	paths_init(&paths, &input.selection);
	if (paths.by_wakeups || input.rec.weights == WEIGHTS_CPU)
		input_require(&input, METRIC_OFF_CPU);
	if (json)
		path_json_write(stdout, &paths);
	else
		path_text_write(stdout, &paths, percent_limit, order);
	if (!fflush(stdout))
		path_notes_print(&paths);
	paths_deinit(&paths);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct verb path_verb = {
	.name = "path",
	.summary = "show the chain of steps that set the elapsed time",
	.usage = "[OPTIONS]",
	.examples = "  wplat path                     the critical path\n"
		    "  wplat path --percent-limit 5   only its long steps\n",
	.description =
		"Starting from the end, it goes back in time, and at each wait moves to what ended "
		"it. The parts add up to the elapsed time. Each job of a build says what it started "
		"after: a file that it read, a step that held it back, or only a free slot.\n"
		"A build needs no special recording. Anything else needs --off-cpu, with which the "
		"path follows wake-ups from thread to thread.",
	.sample =
		"$ wplat path --percent-limit 5\n"
		"sh: 8.85 s elapsed; the path ran for 7.60 s, was runnable for 721 ms and blocked for 535 ms\n"
		"\n"
		"   Start      Wall  Latency   Running  Runnable   Blocked  Step\n"
		"  0.00 s    778 ms     8.8%    534 ms     76 ms    168 ms  script configure\n"
		"  0.78 s    575 ms     6.5%    513 ms     16 ms     46 ms  compile conftest.c\n"
		"  6.09 s    895 ms    10.1%    881 ms    6.2 ms    8.3 ms  compile src/emitter.c -o src/emitter.o (waited for a slot)\n"
		"...\n",
	.options = (const struct option_spec *const[]){ input_options, options, order_options,
							filter_options, NULL },
	.run = run_path,
};
