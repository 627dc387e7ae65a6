// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdint.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "capture/session/rotator.h"
#include "cmd/key_help.h"
#include "cmd/output_capture.h"
#include "cmd/sampling.h"
#include "cmd/verbs.h"
#include "render/format/style.h"
#include "render/text/report_json.h"
#include "render/text/report_text.h"
#include "render/tui/browser_keys.h"
#include "util/output_wait.h"

#define LEAST_DELAY (100 * NS_PER_MS)
#define MOST_DELAY (600 * NS_PER_S)
#define DEFAULT_TEXT_LIMIT 1

enum {
	OPTION_DELAY = 0x100,
	OPTION_PARALLELISM,
	OPTION_PERCENT_LIMIT,
	OPTION_STDIO,
	OPTION_JSON,
	OPTION_TUI
};

static const struct option_spec options[] = {
	{ OPTION_DELAY, "delay", "SECONDS", "the length of each interval (default 1)" },
	{ 's', "sort", "KEYS", live_key_help },
	{ OPTION_PARALLELISM, "parallelism", "LIST", "only time with so many running: 1, 1-2, 8-" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "leave out rows under N% of the interval (default 1 with --stdio)" },
	{ OPTION_STDIO, "stdio", NULL, "print a table for each interval, as into a pipe" },
	{ OPTION_JSON, "json", NULL, "print a JSON object for each interval" },
	{ OPTION_TUI, "tui", NULL, NULL },
	{},
};

/* An interval, opened for reading. */
struct opened_interval {
	struct interval interval;
	struct selection selection;
};

struct top {
	struct invocation invocation;
	u64 delay;
	int form; /* OPTION_STDIO, OPTION_JSON or OPTION_TUI */
	struct filter filter;
	struct profile_options profile;

	struct rotator rotator;
	struct output_capture output;
	struct browser browser;
	struct strip_history history;
	struct opened_interval *shown; /* in the browser */
	u64 nr_printed;
	bool unread; /* nobody reads our output any more */
};

static void take_option(struct top *top, struct cmdline *line, int key)
{
	if (key == OPTION_DELAY) {
		top->delay = cmdline_duration(line, line->value);
		if (top->delay < LEAST_DELAY || top->delay > MOST_DELAY)
			cmdline_refuse_value(line, "a time from 0.1 to 600 seconds");
	} else if (key == 's') {
		cmdline_check(key_list_parse(&top->profile.keys, line->value));
	} else if (key == OPTION_PARALLELISM) {
		if (!ranges_parse(line->value, &top->filter.parallelism))
			cmdline_refuse_value(line, "numbers of threads such as 1, 1-2 or 4,8-");
	} else if (key == OPTION_PERCENT_LIMIT) {
		top->profile.percent_limit = cmdline_percent(line, line->value);
	} else if (key == OPTION_STDIO || key == OPTION_JSON || key == OPTION_TUI) {
		top->form = top->form == OPTION_JSON ? OPTION_JSON : key;
	} else if (!invocation_take_option(&top->invocation, line, key)) {
		sampling_take_option(&top->invocation.options, line, key);
	}
}

static void parse(struct top *top, struct cmdline *line)
{
	struct profile_options *profile = &top->profile;

	for (int key; (key = cmdline_next(line));)
		take_option(top, line, key);
	sampling_settle(&top->invocation.options, line);
	invocation_settle(&top->invocation, line);
	top->invocation.options.no_args = true;
	top->invocation.options.in_intervals = true;
	if (top->invocation.options.counted.count)
		cmdline_refuse(line, "top samples one event; wplat stat counts several");
	if (!profile->keys.count)
		cmdline_check(key_list_parse(&profile->keys, "comm,sym"));
	cmdline_check(browser_check_keys(&profile->keys, true));
}

/* Without a terminal to draw on, it prints, unless --tui was asked for. */
static void choose_form(struct top *top)
{
	struct error *error = NULL;

	if (!top->form || top->form == OPTION_TUI)
		error = screen_init(&top->browser.screen);
	if (error && top->form)
		message_check(error_remedy(error, "use --stdio in the place of --tui"));
	top->form = top->form ?: error ? OPTION_STDIO : OPTION_TUI;
	error_destroy(error);
	top->profile.hierarchy = top->form != OPTION_JSON;
	if (top->profile.percent_limit < 0)
		top->profile.percent_limit = top->form == OPTION_STDIO ? DEFAULT_TEXT_LIMIT : 0;
}

static void opened_destroy(struct opened_interval *opened)
{
	if (!opened)
		return;
	selection_deinit(&opened->selection);
	interval_deinit(&opened->interval);
	free(opened);
}

static void print(struct top *top, struct selection *selection)
{
	const struct recording *rec = selection->rec;
	u64 began = top->invocation.session.engine->began;
	struct profile profile;
	change_vec changes = {};
	struct report report = { .profile = &profile, .changes = &changes };

	profile_init(&profile, selection, &top->profile);
	if (top->form == OPTION_STDIO)
		printf("%s--- %s to %s ---\n", top->nr_printed++ ? "\n" : "",
		       style_offset(rec->began - MIN(began, rec->began)).text,
		       style_offset(rec->ended - began).text);
	output_wait_begin();
	(top->form == OPTION_JSON ? report_json_write : report_text_write)(stdout, &report);
	profile_deinit(&profile);
	top->unread = fflush(stdout) || ferror(stdout);
	output_wait_end();
	/* That is how head and less say that they have had enough. */
	if (top->unread && errno == EPIPE) {
		__fpurge(stdout);
		clearerr(stdout);
	}
}

/* Returns the one that is no longer needed. A menu of scopes must stay true until it is closed. */
static struct opened_interval *browse(struct top *top, struct opened_interval *opened)
{
	struct opened_interval *before = top->shown;

	strip_history_add(&top->history, &opened->interval.rec);
	if (top->browser.frozen || top->browser.view.panel.menu)
		return opened;
	top->shown = opened;
	browser_load(&top->browser, &opened->selection);
	browser_draw(&top->browser);
	return before;
}

static struct error *show_interval(struct top *top)
{
	struct opened_interval *opened = xnew(struct opened_interval);
	struct error *error = rotator_take(&top->rotator, &opened->interval);

	if (error) {
		free(opened);
		return error;
	}
	error = selection_init(&opened->selection, &opened->interval.rec, &top->filter);
	if (!error && top->form == OPTION_TUI)
		opened = browse(top, opened);
	else if (!error)
		print(top, &opened->selection);
	opened_destroy(opened);
	return error;
}

/* The first multiple of the delay that leaves neither this interval nor the last a sliver. */
static u64 next_cut(const struct top *top)
{
	u64 began = top->invocation.session.engine->began;
	u64 offset = roundup(clock_now() - began + top->delay / 2, top->delay);

	if (top->invocation.duration && offset + top->delay / 10 > top->invocation.duration)
		return UINT64_MAX;
	return began + offset;
}

static struct error *watch(struct top *top)
{
	struct session *session = &top->invocation.session;
	struct error *error = NULL;

	for (u64 next = next_cut(top); !error && !top->unread;) {
		bool busy = rotator_is_busy(&top->rotator), due = !busy && clock_now() >= next;

		if (due) {
			rotator_prepare(session);
			next = next_cut(top);
		}
		if (!invocation_step(&top->invocation, due ? 0 : busy ? UINT64_MAX : next))
			break;
		if (due)
			error = rotator_rotate(&top->rotator, session);
		else if (rotator_is_ready(&top->rotator, session))
			error = show_interval(top);
		output_capture_drain(&top->output);
		if (top->form == OPTION_TUI && !browser_take_keys(&top->browser))
			break;
	}
	return error;
}

static struct error *open_browser(struct top *top)
{
	struct error *error = screen_enter(&top->browser.screen);

	top->browser.view.title = "wplat top";
	top->browser.view.history = &top->history;
	browser_configure(&top->browser, &top->filter, &top->profile);
	if (!error)
		browser_draw(&top->browser);
	return error;
}

static struct error *run_session(struct top *top)
{
	struct error *error = invocation_go_live(&top->invocation, top->rotator.fd);

	if (!error && top->form == OPTION_TUI)
		error = open_browser(top);
	error = error ?: watch(top);
	screen_deinit(&top->browser.screen);
	error = error ?: session_finish(&top->invocation.session);
	/* Printed intervals leave out no time, so that they can be added up. */
	for (int left = 1 + rotator_is_busy(&top->rotator);
	     left && !error && top->form != OPTION_TUI && !top->unread; left--)
		error = show_interval(top);
	if (!error)
		message_losses(top->invocation.session.progress.losses);
	return error;
}

static int run_top(struct cmdline *line)
{
	struct top top = { .delay = NS_PER_S, .profile.percent_limit = -1, .output.fd = -1 };
	struct error *error;
	bool captured;
	int status;

	parse(&top, line);
	/* This comes first, since it notes the signal mask that the command must get. */
	message_check(invocation_init(&top.invocation, NULL));
	choose_form(&top);
	captured = top.form == OPTION_TUI && top.invocation.options.command;
	error = rotator_init(&top.rotator);
	if (!error)
		error = captured ? output_capture_prepare(&top.output, &top.invocation) :
				   invocation_prepare(&top.invocation);
	error = error ?: run_session(&top);
	browser_deinit(&top.browser);
	status = error ? EXIT_FAILURE : EXIT_SUCCESS;
	if (error)
		message_error(error);
	session_deinit(&top.invocation.session);
	if (captured)
		output_capture_release(&top.output, &top.invocation);
	status = invocation_end(&top.invocation) ?: status;
	opened_destroy(top.shown);
	strip_history_deinit(&top.history);
	rotator_deinit(&top.rotator);
	filter_deinit(&top.filter);
	invocation_deinit(&top.invocation);
	return status;
}

const struct verb top_verb = {
	.name = "top",
	.summary = "show where the seconds are going, live",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.examples = "  wplat top                     the machine\n"
		    "  wplat top --cgroup build -g   a cgroup subtree, with callers and callees\n"
		    "  wplat top --per cgroup        each cgroup as its own scope\n"
		    "  wplat top -- make -j8         a command and all that it starts\n"
		    "  wplat top --stdio -d 60       a table each second, for a minute\n",
	.description =
		"Takes the same targets as wplat record, and shows each scope's commands and "
		"functions over the latest interval, with the same figures as wplat report. It "
		"writes no file, and keeps nothing of an interval but its parallelism.\n"
		"On a terminal it is the browser of wplat report --tui: ? lists the keys, f "
		"freezes the view and q quits. A command's output is shown when the view closes. "
		"Into a pipe, or with --stdio, it prints a table for each interval.",
	.sample = "$ wplat top -q --stdio --percent-limit 2 -d 2 -- make -s -j2 -C src CFLAGS=-O1\n"
		  "...\n"
		  "--- 0.00 s to 1.00 s ---\n"
		  "make: 1.00 s elapsed, 1.65 s CPU, 1.6 of 2 CPUs busy on average\n"
		  "\n"
		  "    Wall  Latency       CPU  Overhead  Parallelism  Command / Function\n"
		  "  778 ms    77.8%    1.36 s     82.7%          1.7  cc1\n"
		  "  132 ms    13.2%    193 ms     11.7%          1.5  bash\n"
		  "   32 ms     3.2%     46 ms      2.8%          1.4    [unsampled]\n"
		  "...\n",
	.options = (const struct option_spec *const[]){ target_options, options, invocation_options,
							sampling_options, engine_options, NULL },
	.takes_command = true,
	.run = run_top,
};
