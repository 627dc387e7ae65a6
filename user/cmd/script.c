// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/span_input.h"
#include "cmd/verbs.h"
#include "cmd/weight.h"
#include "render/export/script.h"

enum {
	OPTION_WEIGHT = 0x100
};

static const struct option_spec options[] = {
	{ OPTION_WEIGHT, "weight", "WEIGHT",
	  "what each period is: cpu (default), wall, off-cpu or span time, or events" },
	{},
};

static int run_script(struct cmdline *line)
{
	enum metric metric = METRIC_CPU;
	struct input input = {};

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_WEIGHT) {
			metric = weight_parse(line);
			input.wants = input_want_for(metric);
		} else {
			input_take_option(&input, line, key);
		}
	}
	input_take_rest(&input, line);
	input.filter.spans.given |= metric == METRIC_SPAN;
	if (metric_needs_waits(metric))
		span_input_open_filtered(&input);
	else
		input_open(&input, false);
	metric = input_require(&input, metric);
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
	.description =
		"Prints every sample in time order, in the layout of perf script, for the tools "
		"that read that. An entry has the command, thread, CPU, time in seconds and "
		"weight in nanoseconds, and then the stack from the inside out.",
	.sample = "$ wplat script\n"
		  "...\n"
		  "make  8169 [001]  1094.081788:    1128484 cpu-clock:\n"
		  "        ffffffff823c0fe2 mtree_range_walk+0x82 ([kernel])\n"
		  "        ffffffff823b940a mas_walk+0xba ([kernel])\n"
		  "...\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_script,
};
