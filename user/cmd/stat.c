// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <unistd.h>

#include "cmd/sampling.h"
#include "cmd/stat_notes.h"
#include "cmd/stat_output.h"
#include "cmd/verbs.h"

#define MAX_RUNS 100000
#define LEAST_INTERVAL_MS 10
#define MOST_INTERVAL_MS (24 * 3600 * 1000)

enum {
	OPTION_PRE = 0x100,
	OPTION_POST,
	OPTION_SUMMARY
};

static const struct option_spec options[] = {
	{ 'e', "event", "EVENTS", "count these too, as in '{cycles,instructions}:u'" },
	{ 'r', "repeat", "N", "run it N times, and give the mean and the spread" },
	{ OPTION_PRE, "pre", "COMMAND", "a shell command to run before each run" },
	{ OPTION_POST, "post", "COMMAND", "the same, after each run" },
	{ 'I', "interval-print", "MS", "print the figures of each MS milliseconds" },
	{ OPTION_SUMMARY, "summary", NULL, "after the intervals, print those of the whole" },
	{},
};

struct request {
	struct invocation invocation;
	struct stat_output output;
	u32 nr_runs;
	const char *pre;
	const char *post;
	u64 interval;
	bool summary;

	VEC(struct totals) runs;
	struct statistics whole;
	int status;
};

static void count_page_faults(event_vec *events)
{
	vec_for_each(event, events)
		if (!strcmp(event->name, "page-faults") || !strcmp(event->name, "faults"))
			return;
	cmdline_check(events_parse(events, "page-faults"));
}

static void settle(struct request *request, struct cmdline *line)
{
	struct invocation *invocation = &request->invocation;

	invocation_settle(invocation, line);
	sampling_decline(&invocation->options);
	count_page_faults(&invocation->options.counted);
	request->summary |= !request->interval;
	if (request->nr_runs == 1)
		return;
	if (request->interval)
		cmdline_refuse(line, "-I follows one run, so it cannot go with -r");
	if (!invocation->options.command && !invocation->duration)
		cmdline_refuse(line, "-r needs a command or -d, to end each run");
	if (invocation->options.target.split == WPLAT_SPLIT_PROCESS)
		cmdline_refuse(line,
			       "each run has new processes, so -r cannot go with --per process");
}

static void parse(struct request *request, struct cmdline *line)
{
	struct invocation *invocation = &request->invocation;

	for (int key; (key = cmdline_next(line));) {
		if (key == 'e')
			cmdline_check(events_parse(&invocation->options.counted, line->value));
		else if (key == 'r')
			request->nr_runs = cmdline_number(line, line->value, 1, MAX_RUNS);
		else if (key == OPTION_PRE)
			request->pre = line->value;
		else if (key == OPTION_POST)
			request->post = line->value;
		else if (key == 'I')
			request->interval =
				NS_PER_MS * cmdline_number(line, line->value, LEAST_INTERVAL_MS,
							   MOST_INTERVAL_MS);
		else if (key == OPTION_SUMMARY)
			request->summary = true;
		else if (!invocation_take_option(invocation, line, key) &&
			 !stat_output_take_option(&request->output, line, key))
			sampling_take_option(&invocation->options, line, key);
	}
	settle(request, line);
}

static struct error *run_hook(struct invocation *invocation, const char *option, const char *script)
{
	char *command[] = { "/bin/sh", "-c", (char *)script, NULL };
	struct error *error;
	struct child child;

	if (!script || invocation->interrupted)
		return NULL;
	error = invocation_hold(invocation, &child, command) ?: child_release(&child);
	child_abandon(&child);
	invocation->interrupted |= signals_wait_for(&invocation->signals, &child);
	if (error || !child.status || invocation->interrupted)
		return error;
	return error_remedy(
		error_create("%s failed with status %d: %s", option, child.status, script),
		"if that does not matter, end it with: || true");
}

static struct error *show(struct request *request, struct statistics stats,
			  const struct totals *runs, size_t nr_runs)
{
	struct error *error;

	statistics_compute(&stats, runs, nr_runs);
	error = stat_output_write(&request->output, &stats);
	statistics_deinit(&stats);
	return error;
}

/* Adds what has been counted since the last call to @run, and shows it if it is an interval. */
static struct error *take(struct request *request, struct totals *run)
{
	struct session *session = &request->invocation.session;
	struct statistics stats = request->whole;
	struct error *error = NULL;
	struct totals part;

	stats.time_ns = session_take_totals(session, &part);
	stat_notes_add_losses(&request->invocation, stats.losses);
	if (request->interval)
		error = show(request, stats, &part, 1);
	totals_add(run, &part);
	totals_deinit(&part);
	return error;
}

static struct error *measure(struct request *request, struct totals *run)
{
	struct invocation *invocation = &request->invocation;
	u64 began = invocation->session.engine->began, interval = request->interval;
	u64 next = interval ? began + interval : UINT64_MAX;
	struct error *error = NULL;

	request->whole.engine = invocation->session.engine->type->name;
	while (!error && invocation_step(invocation, next)) {
		if (!interval || clock_now() < next)
			continue;
		error = take(request, run);
		next = began + roundup(clock_now() - began + 1, interval);
	}
	error = error ?: session_finish(&invocation->session) ?: take(request, run);
	if (error)
		return error;
	stat_notes_add_losses(invocation, request->whole.losses);
	if (!invocation->quiet)
		stat_notes_show(invocation, run);
	return NULL;
}

static struct error *run_once(struct request *request)
{
	struct invocation *invocation = &request->invocation;
	struct error *error = run_hook(invocation, "--pre", request->pre);
	struct totals run = {};

	if (error || invocation->interrupted)
		return error;
	error = invocation_prepare(invocation)		   ?:
			invocation_go_live(invocation, -1) ?:
							     measure(request, &run);
	request->status = invocation_end(invocation);
	invocation->quiet = true;
	/* A run that was cut short would pull the mean down. */
	if (error || (request->runs.count && (request->status || invocation->interrupted)))
		totals_deinit(&run);
	else
		*vec_push(&request->runs) = run;
	return error ?: run_hook(invocation, "--post", request->post);
}

static struct error *run_all(struct request *request)
{
	struct invocation *invocation = &request->invocation;
	struct error *error = NULL;
	bool quiet = invocation->quiet;
	u32 started = 0;

	while (!error && !request->status && !invocation->interrupted &&
	       started < request->nr_runs) {
		if (request->nr_runs > 1 && !quiet)
			message_progress(invocation->options.command, "run %u of %u", started + 1,
					 request->nr_runs);
		error = run_once(request);
		started++;
	}
	message_clear_progress();
	if (!error && request->nr_runs > 1 && request->runs.count < request->nr_runs)
		message_warn(
			error_create("%s, so the figures are those of %zu of the %u runs",
				     invocation->interrupted ? "interrupted" : "the command failed",
				     request->runs.count, request->nr_runs));
	return error;
}

static void fail_on(struct request *request, struct error *error)
{
	if (!error)
		return;
	message_error(error);
	request->status = request->status ?: EXIT_FAILURE;
}

static int run_stat(struct cmdline *line)
{
	struct request request = { .nr_runs = 1 };
	struct invocation *invocation = &request.invocation;

	parse(&request, line);
	request.whole.nr_cpus = target_nr_cpus(&invocation->options.target);
	request.whole.split = invocation->options.target.split;
	fail_on(&request, invocation_init(invocation, request.output.path)	?:
				  stat_output_open(&request.output, invocation) ?:
										  run_all(&request));
	message_losses(request.whole.losses);
	if (request.summary && request.runs.count)
		fail_on(&request,
			show(&request, request.whole, request.runs.at, request.runs.count));
	vec_for_each(run, &request.runs)
		totals_deinit(run);
	vec_deinit(&request.runs);
	stat_output_close(&request.output);
	invocation_deinit(invocation);
	return request.status;
}

const struct verb stat_verb = {
	.name = "stat",
	.summary = "time a command or any other target, and say how parallel it is",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.examples =
		"  wplat stat -- make -j8                           times and parallelism\n"
		"  wplat stat -r 5 --pre 'make clean' -- make -j8   the mean and spread of five builds\n"
		"  wplat stat --cgroup build -I 1000                a cgroup, second by second\n"
		"  wplat stat -e cycles,instructions -- make -j8    with hardware counters\n",
	.description =
		"Counts the running threads of a target as record does, but takes no samples and writes no recording. It prints the elapsed, CPU and idle time, the average parallelism, the serial fraction, context switches, page faults and the time at each parallelism.\n"
		"Events that take turns on the hardware are scaled, and show the share of the time for which they were counted. One that is not supported, permitted or counted says so, and never reads as zero.\n"
		"With --json or -x and without -o, what the command prints goes to standard error. The exit status is the command's, and -r stops at the first run that fails.",
	.sample = "$ wplat stat -- make -s -j2 release CFLAGS=-O0\n"
		  "make: on 2 CPUs\n"
		  "\n"
		  "         1.53 s  elapsed\n"
		  "         2.42 s  CPU time\n"
		  "          36 ms  idle\n"
		  "           1.58  average parallelism\n"
		  "          37.3%  serial fraction\n"
		  "            263  context switches\n"
		  "         93,618  page-faults\n"
		  "\n"
		  "        Running      Wall  Latency\n"
		  "              0     36 ms     2.3%  #\n"
		  "              1    571 ms    37.3%  ###############\n"
		  "              2    925 ms    60.4%  ########################\n"
		  "\n"
		  "For the time on more CPUs or jobs, use wplat record and then wplat predict.\n",
	.options =
		(const struct option_spec *const[]){ target_options, options, stat_output_options,
						     invocation_options, engine_options, NULL },
	.takes_command = true,
	.run = run_stat,
};
