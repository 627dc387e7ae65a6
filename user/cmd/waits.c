// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/metrics.h"
#include "cmd/key_help.h"
#include "cmd/notes.h"
#include "cmd/span_input.h"
#include "cmd/verbs.h"
#include "render/format/advice.h"
#include "render/format/wait_notes.h"
#include "render/text/waits_table.h"

#define DEFAULT_PERCENT_LIMIT 0.1
#define MAX_LONGEST 1000000

enum {
	OPTION_JSON = 0x100,
	OPTION_OFF_CPU,
	OPTION_RUNNABLE,
	OPTION_LOCKS,
	OPTION_LONGEST,
	OPTION_PERCENT_LIMIT
};

static const struct option_spec options[] = {
	{ 's', "sort", "KEYS", wait_key_help },
	{ 'g', "call-graph", NULL, "show the stack that waited, and what its holder did" },
	{ OPTION_OFF_CPU, "off-cpu", NULL, "every thread's sleep, idle scope or not" },
	{ OPTION_RUNNABLE, "runnable", NULL,
	  "the time for which threads were ready, and had no CPU" },
	{ OPTION_LOCKS, "locks", NULL, "only the sleeps on locks; implies --off-cpu" },
	{ OPTION_LONGEST, "longest", "N", "the N longest single waits, and no sums" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "leave out rows under N% of the elapsed time (default 0.1)" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{},
};

static void note_filter(const struct input *input)
{
	const struct filter *filter = &input->filter;

	if ((filter->time.given || filter->parallelism.count || recording_is_cut(&input->rec)) &&
	    !recording_has_every_wait(&input->rec))
		message_note(
			"short gaps and waits for a CPU were only added up, so this leaves out "
			"those of threads that also ran at other times: record with --off-cpu");
}

static void choose_source(const struct cmdline *line, struct wait_options *wanted,
			  enum source source)
{
	if (wanted->source != SOURCE_IDLE && wanted->source != source)
		cmdline_refuse(
			line,
			"--runnable shows no sleep, unlike --off-cpu and --locks: choose one");
	wanted->source = source;
}

static void put_findings(struct selection *selection)
{
	auto_free struct findings *findings = findings_of_waits_create(selection);

	advice_put_all_findings(stdout, selection, findings);
}

static int run_waits(struct cmdline *line)
{
	struct wait_options wanted = { SOURCE_IDLE, .percent_limit = -1 };
	struct input input = {};
	struct waits_view view = { &input.selection, &wanted, {}, {} };
	bool json = false, advise;

	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			cmdline_check(key_list_parse_for_waits(&wanted.keys, line->value));
		else if (key == 'g')
			wanted.stacks = true;
		else if (key == OPTION_OFF_CPU || key == OPTION_RUNNABLE)
			choose_source(line, &wanted,
				      key == OPTION_OFF_CPU ? SOURCE_BLOCKED : SOURCE_RUNNABLE);
		else if (key == OPTION_LOCKS)
			wanted.only_locks = true;
		else if (key == OPTION_LONGEST)
			wanted.longest = cmdline_number(line, line->value, 1, MAX_LONGEST);
		else if (key == OPTION_PERCENT_LIMIT)
			wanted.percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_JSON)
			json = true;
		else
			input_take_option(&input, line, key);
	}
	if (wanted.only_locks || (input.filter.spans.given && wanted.source == SOURCE_IDLE))
		choose_source(line, &wanted, SOURCE_BLOCKED);
	if (wanted.percent_limit < 0)
		wanted.percent_limit = json || wanted.longest ? 0 : DEFAULT_PERCENT_LIMIT;
	input_take_rest(&input, line);
	wanted.order = input_order(&input, WAIT_METRICS, 0);
	advise = !json && wanted.source == SOURCE_IDLE && !filter_narrows(&input.filter);
	input.wants = WANT_TIME;
	span_input_open_filtered(&input);
	input_require(&input, wanted.source == SOURCE_BLOCKED ? METRIC_OFF_CPU : METRIC_WALL);
	if (!wanted.keys.count)
		wait_options_choose_keys(&wanted, &input.rec, !json);
	waits_find(&input.selection, &wanted, &view.waits);
	delays_find(&input.selection, wanted.order, &view.delays);
	(json ? waits_json_write : waits_text_write)(stdout, &view);
	if (advise)
		put_findings(&input.selection);
	if (!fflush(stdout)) {
		notes_print(wait_notes_find(&input.rec, &wanted));
		note_filter(&input);
	}
	wait_rows_deinit(&view.waits);
	vec_deinit(&view.delays);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct verb waits_verb = {
	.name = "waits",
	.summary = "show what threads waited for, and why nothing was running",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat waits                                 idle time, and run-queue delays\n"
		"  wplat waits -s step,reason                  what each step of a build waited for\n"
		"  wplat waits --off-cpu                       all sleep: on what, and whose fault\n"
		"  wplat waits --locks -g                      locks, and what their holders did\n"
		"  wplat waits --runnable                      who had the CPU instead\n"
		"  wplat waits --off-cpu --longest 10          single waits, and when they began\n",
	.description =
		"Each idle gap is charged to the thread that ended it, unless that thread only woke "
		"by a timer and slept again. The reason is disk, timer, "
		"outside (a named process outside the scope woke it), interrupt (the network or "
		"another device) or runnable (it was ready, but was given no CPU). The rows add up "
		"to the idle time.\n"
		"A wait's object is a file, a socket's peer, a pipe, a child or a lock. Its holder "
		"is the command that held the lock meanwhile, or was at the other end.\n"
		"A second table shows how long each command's threads queued for a CPU. Long delays "
		"mean more jobs than CPUs.",
	.sample = "$ wplat waits --locks -s object,holder --percent-limit 20\n"
		  "culprits: 1.81 s elapsed, 857 ms idle (47.3%)\n"
		  "\n"
		  " Blocked  Latency    Times   Median      p99  Longest  Waited on   Holder\n"
		  "  2.72 s   150.4%        9   301 ms   320 ms   320 ms  table_lock  janitor\n"
		  "...\n",
	.options = (const struct option_spec *const[]){ input_options, options, order_options,
							filter_options, NULL },
	.run = run_waits,
};
