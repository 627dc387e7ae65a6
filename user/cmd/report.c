// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/input.h"
#include "cmd/verbs.h"
#include "render/report_json.h"
#include "render/report_text.h"

enum {
	OPTION_JSON = 0x100,
	OPTION_PERCENT_LIMIT,
	OPTION_NO_EFFECT
};

static const struct option_spec options[] = {
	{ 's', "sort", "KEYS", "comm (default), pid, tid, dso, sym, cpu, cgroup, parallelism" },
	{ 'H', "hierarchy", NULL, "nest the keys (default comm,dso,sym)" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "leave out rows under N% of the elapsed time" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{ OPTION_NO_EFFECT, "latency", NULL, NULL },
	{ OPTION_NO_EFFECT, "stdio", NULL, NULL },
	{},
};

struct request {
	struct input input;
	struct profile_options profile;
	bool json;
};

static void parse(struct request *request, struct cmdline *line)
{
	struct profile_options *profile = &request->profile;

	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			cmdline_check(key_list_parse(&profile->keys, line->value));
		else if (key == 'H')
			profile->hierarchy = true;
		else if (key == OPTION_PERCENT_LIMIT)
			profile->percent_limit = cmdline_percent(line);
		else if (key == OPTION_JSON)
			request->json = true;
		else
			input_take_option(&request->input, line, key);
	}
	input_take_rest(&request->input, line);
	if (!profile->keys.count)
		cmdline_check(key_list_parse(&profile->keys,
					     profile->hierarchy ? "comm,dso,sym" : "comm"));
	/* Its rows hold self time, so they are flat. */
	profile->hierarchy &= !request->json;
}

static int run_report(struct cmdline *line)
{
	struct request request = {};
	struct profile profile;

	parse(&request, line);
	input_open(&request.input, false);
	profile_init(&profile, &request.input.selection, &request.profile);
	if (request.json)
		report_json_write(stdout, &profile);
	else
		report_text_write(stdout, &profile);
	profile_deinit(&profile);
	input_close(&request.input);
	return EXIT_SUCCESS;
}

const struct verb report_verb = {
	.name = "report",
	.summary = "show where a recording's seconds went",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat report                          by command\n"
		"  wplat report -s sym --parallelism 1   the functions that ran alone\n"
		"  wplat report --hierarchy              commands, their libraries, their functions\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_report,
};
