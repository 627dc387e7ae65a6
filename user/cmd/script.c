// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/verbs.h"
#include "cmd/weight.h"
#include "render/script.h"

enum {
	OPTION_WEIGHT = 0x100
};

static const struct option_spec options[] = {
	{ OPTION_WEIGHT, "weight", "WEIGHT",
	  "the nanoseconds in each period: cpu (default), wall or off-cpu" },
	{},
};

static int run_script(struct cmdline *line)
{
	enum metric metric = METRIC_CPU;
	struct input input = {};

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_WEIGHT)
			metric = weight_parse(line, &input);
		else
			input_take_option(&input, line, key);
	}
	input_take_rest(&input, line);
	input_open(&input, false);
	input_require(&input, metric);
	script_write(stdout, &input.selection, metric);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct verb script_verb = {
	.name = "script",
	.summary = "print each sample and its stack, as perf script does",
	.usage = "[OPTIONS]",
	.examples = "  wplat script | less                   every sample, in time order\n"
		    "  wplat script -c ld > ld.txt           one command's, for speedscope\n"
		    "  wplat script --weight wall            with wall shares as the periods\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_script,
};
