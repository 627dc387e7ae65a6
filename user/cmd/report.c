// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "analysis/service/bottlenecks.h"
#include "cmd/hardware_views.h"
#include "cmd/key_help.h"
#include "cmd/quantum.h"
#include "cmd/report_files.h"
#include "cmd/report_notes.h"
#include "cmd/report_tui.h"
#include "cmd/verbs.h"
#include "render/text/header.h"
#include "render/text/process_tree_table.h"
#include "render/text/report_json.h"
#include "render/text/report_text.h"

#define DEFAULT_GRAPH_LIMIT 0.5
#define LEAST_PYTHON_PERCENT 10 /* of the samples, for a plain report to list functions */
#define TOP_FUNCTIONS 10
#define DEFAULT_TREE_LIMIT 0.5
#define DEFAULT_LINE_LIMIT 0.5

enum {
	OPTION_JSON = 0x100,
	OPTION_PERCENT_LIMIT,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_TREE,
	OPTION_C2C,
	OPTION_QUANTUM,
	OPTION_WHAT_IF,
	OPTION_TUI,
	OPTION_SYSTEM_FILES,
	OPTION_HEADER,
	OPTION_HEADER_ONLY,
	OPTION_NO_EFFECT
};

static const struct option_spec options[] = {
	{ 's', "sort", "KEYS", key_help },
	{ OPTION_TREE, "tree", NULL, "the process tree, each process with its descendants" },
	{ 'H', "hierarchy", NULL, "nest the keys (default comm,dso,sym)" },
	{ OPTION_CHILDREN, "children", NULL, "count what a function calls in its time" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "count only its own time (default)" },
	{ 'g', "call-graph", "[HOW]",
	  "a tree under each row: caller, callee or none (and a limit in %)" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "leave out rows under N% of the elapsed time" },
	{ OPTION_QUANTUM, "time-quantum", "TIME", "the buckets of --sort time (default 100ms)" },
	{ OPTION_SYSTEM_FILES, "system-files", NULL,
	  "with --sort file: also installed headers and tools" },
	{ OPTION_C2C, "c2c", NULL, "the contended cache lines in a file from perf c2c record" },
	{ OPTION_WHAT_IF, "what-if", "NAME=4x",
	  "estimate the elapsed time with that so much faster" },
	{ OPTION_HEADER, "header", NULL, "first say how and where it was recorded" },
	{ OPTION_HEADER_ONLY, "header-only", NULL, "say only that" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{ OPTION_TUI, "tui", NULL, "browse it on the terminal; ? lists the keys" },
	{ OPTION_NO_EFFECT, "latency", NULL, NULL },
	{ OPTION_NO_EFFECT, "stdio", NULL, NULL },
	{},
};

struct request {
	struct input input;
	struct profile_options profile;
	change_vec changes;
	bool json;
	bool tree;
	bool tui;
	bool by_file;
	bool system_files;
	int header;	/* the option that asked for it, or 0 */
	bool advise;	/* end with findings */
	bool plain;	/* no view was asked for */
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

static void take_keys(struct request *request, const struct cmdline *line)
{
	auto_free char *words = xformat("%s", line->value);

	for (char *rest = words, *word; (word = strsep(&rest, ", "));) {
		if (!strcasecmp(word, FILE_KEY))
			request->by_file = true;
		else
			hardware_take_keys(&request->input, line, &request->profile.keys, word);
	}
}

static void settle_files(struct request *request, struct cmdline *line, bool stacks)
{
	struct profile_options *profile = &request->profile;

	if (stacks || profile->hierarchy || profile->keys.count || request->changes.count ||
	    request->tree || request->tui)
		cmdline_refuse(
			line,
			"--sort file is a view of its own: it takes filters, and no other key, stacks, --tree, --tui or --what-if");
	profile->percent_limit = MAX(profile->percent_limit, 0);
	profile->order = input_order(&request->input, FILE_COST_METRICS, FILE_COST_ORDERS);
	request->input.needs_all_files = true;
}

static void settle_hardware(struct request *request, struct cmdline *line, bool stacks)
{
	struct profile_options *profile = &request->profile;
	bool lines = request->input.view == VIEW_OF_CACHE_LINES;

	if (request->by_file || request->tree || request->changes.count ||
	    key_list_has(&profile->keys, KEY_STEP))
		cmdline_refuse(
			line,
			"branches and memory accesses are counts, so they cannot go with --tree, --what-if or the keys step and file");
	if (lines && (stacks || profile->hierarchy || profile->keys.count || request->tui ||
		      request->input.order))
		cmdline_refuse(
			line,
			"--c2c is a view of its own: it takes filters, and no keys, stacks, --order-by or --tui");
	if (lines && profile->percent_limit < 0)
		profile->percent_limit = request->json ? 0 : DEFAULT_LINE_LIMIT;
	if (!profile->keys.count && !stacks)
		hardware_add_default_keys(&request->input, &profile->keys);
}

static void settle_order(struct request *request)
{
	bool has_runs = request->tree || key_list_has(&request->profile.keys, KEY_STEP);
	u32 metrics = request->tree || request->tui ?
			      METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_CPU) :
			      metrics_of_reports();
	u32 kinds = ORDER_BY_PARALLELISM;

	if (has_runs && !request->tui)
		kinds |= ORDER_BY_START | ORDER_BY_DURATION | ORDER_BY_RSS;
	if (has_runs && !request->tui && !request->tree) {
		kinds |= ORDER_BY_RUNS | ORDER_BY_SLACK;
		metrics |= METRIC_BIT(METRIC_IDLE);
	}
	request->profile.order = input_order(&request->input, metrics, kinds);
}

static void settle(struct request *request, struct cmdline *line)
{
	struct profile_options *profile = &request->profile;
	bool stacks = profile->children || profile->graph || request->any_graph;

	if (request->input.view)
		settle_hardware(request, line, stacks);
	if (request->by_file) {
		settle_files(request, line, stacks);
		return;
	}
	if (request->system_files)
		cmdline_refuse(line, "--system-files is for the report by file: add --sort file");
	if (profile->hierarchy && profile->children)
		cmdline_refuse(
			line,
			"--hierarchy nests parts of a whole, so it cannot go with --children");
	if (request->tree &&
	    (stacks || profile->hierarchy || profile->keys.count || request->changes.count))
		cmdline_refuse(
			line,
			"--tree is a view of its own: it takes filters, and no keys, stacks or --what-if");
	if (request->tui &&
	    (request->json || request->tree || request->changes.count || request->header))
		cmdline_refuse(line, "--tui cannot go with --json, --tree, --what-if or --header");
	if (request->tui && !profile->keys.count && !profile->hierarchy) {
		cmdline_check(key_list_parse(&profile->keys, "comm,sym"));
		profile->hierarchy = !profile->children;
	}
	if (profile->percent_limit < 0)
		profile->percent_limit = request->tree && !request->json ? DEFAULT_TREE_LIMIT : 0;
	request->plain = !profile->keys.count && !profile->hierarchy && !stacks && !request->tree &&
			 !request->json && !request->changes.count && !request->input.view &&
			 request->header != OPTION_HEADER_ONLY;
	if (!profile->keys.count)
		cmdline_check(key_list_parse(
			&profile->keys, profile->hierarchy || stacks ? "comm,dso,sym" : "comm"));
	if (request->any_graph)
		profile->graph = profile->children || !key_list_has_code(&profile->keys) ?
					 GRAPH_CALLEES :
					 GRAPH_CALLERS;
	request->advise = !filter_narrows(&request->input.filter) && !request->input.view &&
			  !request->tree &&
			  (request->json ||
			   (!stacks && !request->changes.count && profile->keys.count == 1 &&
			    (profile->keys.at[0] == KEY_COMM || profile->keys.at[0] == KEY_STEP)));
	settle_order(request);
	request->input.filter.with_callers = profile->children;
	/* Its rows hold self time, so they are flat. */
	profile->hierarchy &= !request->json;
}

static void parse(struct request *request, struct cmdline *line)
{
	struct profile_options *profile = &request->profile;

	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			take_keys(request, line);
		else if (key == OPTION_SYSTEM_FILES)
			request->system_files = true;
		else if (key == 'H')
			profile->hierarchy = true;
		else if (key == OPTION_PERCENT_LIMIT)
			profile->percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_CHILDREN || key == OPTION_NO_CHILDREN)
			profile->children = key == OPTION_CHILDREN;
		else if (key == 'g')
			take_graph(request, line);
		else if (key == OPTION_TREE)
			request->tree = true;
		else if (key == OPTION_QUANTUM)
			profile->quantum_ns = quantum_parse(line);
		else if (key == OPTION_WHAT_IF)
			cmdline_check(changes_parse(&request->changes, line->value));
		else if (key == OPTION_HEADER || key == OPTION_HEADER_ONLY)
			request->header = key;
		else if (key == OPTION_JSON)
			request->json = true;
		else if (key == OPTION_TUI)
			request->tui = true;
		else if (key == OPTION_C2C)
			hardware_choose(&request->input, line, VIEW_OF_CACHE_LINES);
		else if (!hardware_take_option(&request->input, line, key))
			input_take_option(&request->input, line, key);
	}
	input_take_rest(&request->input, line);
	settle(request, line);
}

static void report_tree(struct request *request)
{
	process_row_vec processes = {};

	process_tree_find(&request->input.selection, request->profile.percent_limit,
			  request->profile.order, &processes);
	(request->json ? process_tree_json_write :
			 process_tree_text_write)(stdout, &request->input.selection, &processes);
	vec_deinit(&processes);
}

static void report_profile(struct request *request)
{
	struct selection *selection = &request->input.selection;
	bool by_step = key_list_has(&request->profile.keys, KEY_STEP);
	auto_free struct findings *findings = NULL;
	struct predictor *predictors = NULL;
	struct estimate *estimates = NULL;
	auto_free u64 *slack_ns = NULL;
	struct profile profile;

	quantum_check(selection, &request->profile);
	if (request->profile.order.metric == METRIC_EVENTS ||
	    request->profile.order.metric == METRIC_MISPREDICTED)
		input_require(&request->input, request->profile.order.metric);
	if (request->advise || request->changes.count || by_step)
		predictors = predictors_create(selection);
	if (request->changes.count) {
		input_require(&request->input, METRIC_WALL);
		message_check(
			estimates_create(&estimates, selection, predictors, &request->changes));
	}
	if (request->input.puts_off_waits && findings_need_waits(selection, predictors))
		message_check(recording_load_waits(&request->input.rec, request->input.path));
	if (request->advise)
		findings = findings_create(selection, predictors);
	if (by_step)
		slack_ns = predictors_slack_create(predictors, selection);
	request->profile.slack_ns = slack_ns;
	profile_init(&profile, selection, &request->profile);
	(request->json ? report_json_write : report_text_write)(
		stdout,
		&(struct report){ &profile, &request->changes, predictors, findings, estimates });
	if (!request->json && !fflush(stdout))
		report_notes_print(&profile);
	profile_deinit(&profile);
	estimates_destroy(estimates, selection);
	predictors_destroy(predictors, selection);
}

static void report_view(struct request *request)
{
	struct file_cost_options files = { request->system_files, request->profile.percent_limit,
					   request->profile.order };

	if (request->by_file)
		report_files(&request->input, &files, request->json);
	else if (request->input.view == VIEW_OF_CACHE_LINES)
		hardware_report_cache_lines(&request->input, request->profile.percent_limit,
					    request->json);
	else if (request->tree)
		report_tree(request);
	else
		report_profile(request);
}

/* Returns whether the report follows it. */
static bool report_header(const struct request *request)
{
	(request->json ? header_json_write : header_text_write)(stdout, &request->input.rec);
	if (request->json || request->header == OPTION_HEADER_ONLY)
		return false;
	putchar('\n');
	return true;
}

/* A bottleneck is told with functions, and only the recording says whether it can have one. */
static void read_code_for_findings(struct input *input)
{
	u32 how = input->rec.how;

	if (how & READ_NO_CODE && bottlenecks_need_code(&input->selection))
		input_read_again(input, how & ~READ_NO_CODE);
}

/* Every Python is the one command "python3", so that alone says little. */
static void report_python(struct request *request)
{
	struct profile_options by_function = { .order = request->profile.order,
					       .percent_limit = request->profile.percent_limit };
	struct input *input = &request->input;
	struct profile profile;

	if (strtoul(recording_info(&input->rec, PYTHON_PERCENT_KEY), NULL, 10) <
		    LEAST_PYTHON_PERCENT ||
	    input->selection.scopes.count != 1)
		return;
	input->wants = WANT_ANY;
	if (input->rec.how & READ_NO_CODE || recording_account_counts(&input->rec))
		input_read_again(input, input->rec.how & ~READ_NO_CODE);
	cmdline_check(key_list_parse(&by_function.keys, "sym"));
	profile_init(&profile, &input->selection, &by_function);
	report_text_write_top(stdout, &profile, TOP_FUNCTIONS);
	profile_deinit(&profile);
}

/* Threads have exact times whatever was sampled, so a report by thread shows those beside a count. */
static enum event_want wants_of(const struct request *request)
{
	const struct profile_options *profile = &request->profile;
	const struct input *input = &request->input;

	if (request->changes.count || request->by_file)
		return WANT_TIME;
	if (profile->order.metric == METRIC_EVENTS)
		return WANT_COUNT;
	if (input->event || request->tui || request->tree || profile_needs_code(profile) ||
	    key_list_level(&profile->keys, profile->keys.count) != KEY_OF_THREAD ||
	    !filter_is_exact(&input->filter))
		return WANT_ANY;
	return WANT_ANY_WITH_TIME;
}

static int run_report(struct cmdline *line)
{
	struct request request = { .profile = { .percent_limit = -1,
						.graph_limit = DEFAULT_GRAPH_LIMIT,
						.quantum_ns = DEFAULT_QUANTUM } };
	bool details;

	parse(&request, line);
	request.input.wants = wants_of(&request);
	if (request.tui)
		return report_tui_run(&request.input, &request.profile);
	request.input.ignores_code =
		!profile_needs_code(&request.profile) && !request.changes.count;
	details = request.tree || request.by_file || request.changes.count ||
		  key_list_needs_details(&request.profile.keys);
	request.input.puts_off_waits = request.advise && !details;
	input_open(&request.input, request.advise || details);
	if (request.advise)
		read_code_for_findings(&request.input);
	if (!request.header || report_header(&request))
		report_view(&request);
	if (request.plain)
		report_python(&request);
	if (!request.json && !fflush(stdout))
		hardware_note_views(&request.input);
	changes_deinit(&request.changes);
	input_close(&request.input);
	return EXIT_SUCCESS;
}

const struct verb report_verb = {
	.name = "report",
	.summary = "show where a recording's seconds went",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat report                          by command\n"
		"  wplat report --tui                    browse it: functions, callers, search\n"
		"  wplat report -s step                  by what each process did\n"
		"  wplat report -s file                  what a change to each file would rebuild\n"
		"  wplat report --what-if xz=4x          what a faster xz would gain\n"
		"  wplat report -s sym --parallelism 1   the functions that ran alone\n"
		"  wplat report --hierarchy              commands, their libraries, their functions\n"
		"  wplat report -i perf.data --c2c       the cache lines that CPUs fight over\n"
		"  wplat report --children -g            each function with what it calls\n",
	.description =
		"Prints a table for each scope, sorted by wall time. Wall is a row's share of "
		"the elapsed time: each moment is divided among the threads that were running. "
		"Latency is the same in percent. CPU and Overhead are what a CPU profile shows, "
		"and Parallelism is CPU over Wall. [idle] is the time in which nothing in the "
		"scope ran.\n"
		"Times for commands, processes, threads and cgroups are exact. Samples share "
		"them out among libraries, functions and lines. The input can also be a "
		"perf.data.\n"
		"With -b, a perf.data's branches take the keys symbol_from, symbol_to, dso_from, "
		"dso_to, srcline_from, srcline_to, addr_from, addr_to, mispredict, cycles, in_tx "
		"and abort. With --mem-mode, its accesses take mem, local_weight, op, snoop, tlb, "
		"locked, blocked, symbol_daddr, dso_daddr, dcacheline, offset and symbol_iaddr.",
	.sample = "$ wplat report\n"
		  "make: 3.43 s elapsed, 1.95 s CPU, 0.6 of 2 CPUs busy on average\n"
		  "\n"
		  "    Wall  Latency       CPU  Overhead  Parallelism  Command\n"
		  "  1.49 s    43.3%                                   [idle]\n"
		  "  1.28 s    37.4%    1.28 s     65.9%          1.0  xz\n"
		  "  436 ms    12.7%    438 ms     22.5%          1.0  cc1\n"
		  "   87 ms     2.5%     87 ms      4.5%          1.0  fractal\n"
		  "...\n",
	.options = (const struct option_spec *const[]){ input_options, options, hardware_options,
							order_options, filter_options, NULL },
	.run = run_report,
};
