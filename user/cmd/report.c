// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "analysis/nameless.h"
#include "cmd/input.h"
#include "cmd/verbs.h"
#include "render/report_json.h"
#include "render/report_text.h"

#define DEFAULT_GRAPH_LIMIT 0.5
#define MAX_NAMELESS_NOTES 5

enum {
	OPTION_JSON = 0x100,
	OPTION_PERCENT_LIMIT,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_NO_EFFECT
};

static const struct option_spec options[] = {
	{ 's', "sort", "KEYS",
	  "comm (default), pid, tid, dso, sym, srcline, cpu, cgroup, parallelism" },
	{ 'H', "hierarchy", NULL, "nest the keys (default comm,dso,sym)" },
	{ OPTION_CHILDREN, "children", NULL, "count what a function calls in its time" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "count only its own time (default)" },
	{ 'g', "call-graph", "[HOW]",
	  "a tree under each row: caller, callee or none, and a limit in %" },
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
	bool any_graph; /* its direction is ours to choose */
};

/* perf's words: "caller" starts from the callers, and "callee" from the sampled function. */
static void take_graph(struct request *request, struct cmdline *line)
{
	auto_free char *words = xformat("%s", line->value ?: "graph");
	struct profile_options *profile = &request->profile;

	request->any_graph = true;
	for (char *rest = words, *word; (word = strsep(&rest, ","));) {
		if (isdigit((u8)*word) || *word == '.') {
			profile->graph_limit = cmdline_percent(line, word);
			continue;
		}
		if (!strcmp(word, "graph"))
			continue;
		request->any_graph = false;
		if (!strcmp(word, "caller"))
			profile->graph = GRAPH_CALLEES;
		else if (!strcmp(word, "callee"))
			profile->graph = GRAPH_CALLERS;
		else if (!strcmp(word, "none"))
			profile->graph = GRAPH_NONE;
		else
			cmdline_refuse_value(line,
					     "caller, callee or none, and a limit, as in caller,2");
	}
}

static void settle(struct request *request, struct cmdline *line)
{
	struct profile_options *profile = &request->profile;
	bool stacks = profile->children || profile->graph || request->any_graph;

	if (profile->hierarchy && profile->children)
		cmdline_refuse(
			line,
			"--hierarchy nests parts of a whole, so it cannot go with --children");
	if (!profile->keys.count)
		cmdline_check(key_list_parse(
			&profile->keys, profile->hierarchy || stacks ? "comm,dso,sym" : "comm"));
	if (request->any_graph)
		profile->graph = profile->children || !key_list_has_code(&profile->keys) ?
					 GRAPH_CALLEES :
					 GRAPH_CALLERS;
	/* Its rows hold self time, so they are flat. */
	profile->hierarchy &= !request->json;
}

static const char *how_to_name(const struct dso *dso)
{
	if (dso->flags & DSO_KERNEL)
		return "record with sudo";
	if (dso->flags & DSO_GENERATED)
		return "have the runtime write /tmp/perf-PID.map, as node --perf-basic-prof does";
	if (dso->flags & DSO_UNREADABLE)
		return "it was gone, changed or unreadable when it was needed";
	return "install its debug symbols or set DEBUGINFOD_URLS, and record again";
}

static void note_missing_detail(struct request *request)
{
	const struct profile_options *profile = &request->profile;
	const struct recording *rec = &request->input.rec;
	nameless_vec list = {};

	if ((profile->children || profile->graph) && !strcmp(recording_info(rec, "stacks"), "none"))
		message_note("this recording has no call stacks: record with -g");
	if (profile->graph || key_list_has(&profile->keys, KEY_SYM) ||
	    key_list_has(&profile->keys, KEY_SRCLINE))
		nameless_find(&request->input.selection, &list);
	for (size_t i = 0; i < MIN(list.count, MAX_NAMELESS_NOTES); i++)
		message_note("%s lacks symbols for %.1f%% of the time: %s",
			     recording_string(rec, list.at[i].dso->path), list.at[i].measure.share,
			     how_to_name(list.at[i].dso));
	vec_deinit(&list);
}

static void parse(struct request *request, struct cmdline *line)
{
	struct profile_options *profile = &request->profile;

	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			cmdline_check(key_list_parse(&profile->keys, line->value));
		else if (key == 'H')
			profile->hierarchy = true;
		else if (key == OPTION_PERCENT_LIMIT)
			profile->percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_CHILDREN || key == OPTION_NO_CHILDREN)
			profile->children = key == OPTION_CHILDREN;
		else if (key == 'g')
			take_graph(request, line);
		else if (key == OPTION_JSON)
			request->json = true;
		else
			input_take_option(&request->input, line, key);
	}
	input_take_rest(&request->input, line);
	settle(request, line);
}

static int run_report(struct cmdline *line)
{
	struct request request = { .profile.graph_limit = DEFAULT_GRAPH_LIMIT };
	struct profile profile;

	parse(&request, line);
	input_open(&request.input, false);
	profile_init(&profile, &request.input.selection, &request.profile);
	if (request.json)
		report_json_write(stdout, &profile);
	else
		report_text_write(stdout, &profile);
	profile_deinit(&profile);
	if (!request.json && !fflush(stdout))
		note_missing_detail(&request);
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
		"  wplat report --hierarchy              commands, their libraries, their functions\n"
		"  wplat report --children -g            each function with what it calls\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_report,
};
