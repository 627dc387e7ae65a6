// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <unistd.h>

#include "cmd/invocation.h"
#include "cmd/record_summary.h"
#include "cmd/retain_options.h"
#include "cmd/sampling.h"
#include "cmd/span_options.h"
#include "cmd/verbs.h"
#include "cmd/watchdog.h"
#include "render/format/style.h"
#include "store/output.h"
#include "util/output_wait.h"
#include "util/text.h"

#define PROGRESS_INTERVAL (250 * NS_PER_MS)

enum {
	OPTION_NO_EFFECT = 0x100,
	OPTION_FILES,
	OPTION_RUNTIMES,
	OPTION_NO_FILES
};

static const struct option_spec options[] = {
	{ 'o', "output", "FILE", "default wplat.data; the previous one becomes FILE.old" },
	{ OPTION_FILES, "files", NULL,
	  "record every file that is read, not only those that the run wrote" },
	{ OPTION_NO_FILES, "no-files", NULL, "record no reads or writes of files" },
	{ OPTION_RUNTIMES, "runtimes", NULL, "name the functions of Java and Node; it implies -g" },
	{ OPTION_NO_EFFECT, "latency", NULL, NULL },
	{},
};

/* The words of wplat's own, without the command. */
static char *typed_options(const struct cmdline *line)
{
	size_t count = cmdline_rest(line) - line->words;
	auto_free char **words = xcalloc_array(count + 2, sizeof(*words));

	count -= !strcmp(line->words[count - 1], "--");
	words[0] = "wplat";
	memcpy(words + 1, line->words, count * sizeof(*words));
	return text_join_quoted(words);
}

/* Returns the path of the recording. */
static const char *parse(struct invocation *invocation, struct retain_request *retain,
			 struct cmdline *line)
{
	const char *path = NULL;
	struct span_request spans = {};

	invocation->options.file_uses = true;
	for (int key; (key = cmdline_next(line));) {
		if (key == 'o')
			path = line->value;
		else if (key == OPTION_FILES)
			invocation->options.files = true;
		else if (key == OPTION_RUNTIMES)
			invocation->options.runtimes = true;
		else if (key == OPTION_NO_FILES)
			invocation->options.file_uses = false;
		else if (!invocation_take_option(invocation, line, key) &&
			 !retain_options_take(retain, line, key) &&
			 !span_options_take(&spans, &invocation->options, line, key))
			sampling_take_option(&invocation->options, line, key);
	}
	if (path && !strcmp(path, "-"))
		cmdline_refuse(line, "-o takes a file: standard output belongs to the command");
	if (invocation->options.files && !invocation->options.file_uses)
		cmdline_refuse(line,
			       "--files and --no-files contradict each other: give one of them");
	span_options_settle(&spans, &invocation->options, line);
	retain_options_settle(retain, &invocation->options, line, path);
	invocation->retains = invocation->options.in_intervals;
	if (invocation->options.runtimes)
		invocation->options.stacks = invocation->options.stacks ?: STACKS_DWARF;
	sampling_settle(&invocation->options, line);
	invocation_settle(invocation, line);
	invocation->options.typed = typed_options(line);
	return path ?: "wplat.data";
}

/* A line would get mixed up with what a recorded command prints, so the title bar is used then. */
static void show_progress(const struct invocation *invocation, u64 bytes, u64 *next)
{
	const struct session *session = &invocation->session;
	u64 now = clock_now();

	if (invocation->quiet || now < *next)
		return;
	*next = now + PROGRESS_INTERVAL;
	message_progress(
		invocation->options.target.command && isatty(STDOUT_FILENO),
		"recording: %s, %s samples, %s%s", style_time(now - session->engine->began).text,
		style_count(session->progress.nr_samples).text, style_bytes(bytes).text,
		invocation->duration || invocation->options.command ? "" : "; Ctrl-C ends it");
}

/* Returns the size of the folder. */
static u64 tend_folder(struct invocation *invocation, struct retainer *retainer)
{
	if (invocation->signals.wants_copy) {
		retainer_ask_for_copy(retainer);
		invocation->session.next_checkpoint = 0;
	}
	invocation->signals.wants_copy = false;
	return retain_messages_show(retainer, invocation->quiet).held_bytes;
}

/* @retainer is NULL without --retain. */
static void record_until_done(struct invocation *invocation, struct retainer *retainer)
{
	auto_free char *status = NULL;
	u64 next_progress = 0;

	while (invocation_step(invocation, UINT64_MAX)) {
		span_messages_show(invocation->session.prober, invocation->quiet);
		show_progress(invocation,
			      retainer ? tend_folder(invocation, retainer) :
					 invocation->session.progress.bytes,
			      &next_progress);
	}
	message_clear_progress();
	status = xformat("%d", invocation->child.status);
	if (invocation->options.command)
		session_note(&invocation->session, "status",
			     invocation->child.pid ? "running" : status);
}

static struct error *record(struct invocation *invocation, struct output *output)
{
	/* Up to here the previous recording is untouched, and the command has not run. */
	struct error *error = invocation_go_live(invocation, output->fd), *unpublished;

	if (error)
		return error;
	output_wait_begin();
	unpublished = output_publish(output);
	output_wait_end();
	record_until_done(invocation, NULL);
	error = session_finish(&invocation->session);
	if (error && error->code)
		error = error_remedy(error, "%s holds what came before; free some space, or use -o",
				     output->path);
	if (error || unpublished) {
		error_destroy(error ? unpublished : NULL);
		return error ?: unpublished;
	}
	record_summary_show(&invocation->session, output->path, invocation->quiet);
	return span_messages_finish(invocation->session.prober, invocation->quiet,
				    invocation->options.command);
}

static struct error *open_output(const struct invocation *invocation, struct output *output,
				 const char *path)
{
	struct error *error;

	output_wait_begin();
	error = output_init(output, path);
	watchdog_note_open(output->fd);
	output_wait_end();
	if (!error && invocation->under_sudo && output->temporary &&
	    fchown(output->fd, invocation->invoker.uid, invocation->invoker.gid))
		message_warn(error_from_errno("%s will belong to root", path));
	return error;
}

static struct error *open_folder(struct invocation *invocation, const struct retention *retention,
				 const char *path, struct retainer **retainer)
{
	struct error *error;

	output_wait_begin();
	error = retainer_create(path, retention, &invocation->options,
				invocation->under_sudo ? &invocation->invoker : NULL, retainer);
	watchdog_note_open(retainer_folder_fd(*retainer));
	output_wait_end();
	invocation->segmenter = retainer_segmenter(*retainer);
	return error;
}

static struct error *record_retained(struct invocation *invocation, struct retainer *retainer,
				     const char *path)
{
	struct error *error = invocation_go_live(invocation, -1);
	struct retainer_status status;

	if (error)
		return error;
	record_until_done(invocation, retainer);
	tend_folder(invocation, retainer);
	error = session_finish(&invocation->session);
	if (!error)
		retainer_finish(retainer);
	status = retain_messages_show(retainer, invocation->quiet);
	if (error)
		return error;
	if (!invocation->quiet)
		message_note("%s holds the latest %s, in %s", path, style_time(status.held_ns).text,
			     style_bytes(status.held_bytes).text);
	record_summary_show(&invocation->session, NULL, invocation->quiet);
	return span_messages_finish(invocation->session.prober, invocation->quiet,
				    invocation->options.command);
}

static int run_record(struct cmdline *line)
{
	struct output output = { .fd = -1 };
	struct invocation invocation = {};
	struct retain_request retain = {};
	const char *path = parse(&invocation, &retain, line);
	struct error *error = invocation_init(&invocation, path);
	struct retainer *retainer = NULL;
	int status;

	/* The folder comes after the fork, or a command that is held would share its lock. */
	if (!error && invocation.retains)
		error = invocation_prepare(&invocation)					     ?:
				open_folder(&invocation, &retain.retention, path, &retainer) ?:
				record_retained(&invocation, retainer, path);
	else if (!error)
		error = open_output(&invocation, &output, path) ?:
				invocation_prepare(&invocation) ?:
								  record(&invocation, &output);
	status = error ? EXIT_FAILURE : EXIT_SUCCESS;
	if (error)
		message_error(error);
	/* The recorder's thread must be gone before its file is closed. */
	session_deinit(&invocation.session);
	output_deinit(&output);
	retainer_destroy(retainer);
	status = invocation_end(&invocation) ?: status;
	invocation_deinit(&invocation);
	return status;
}

const struct verb record_verb = {
	.name = "record",
	.summary = "record a command, a cgroup, running processes or the machine",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.examples =
		"  wplat record -- make -j8                  a command and all that it starts\n"
		"  wplat record --runtimes -- mvn package    with Java's and Node's functions\n"
		"  wplat record -a --cgroup build            a cgroup subtree, until Ctrl-C\n"
		"  wplat record --cgroup build -- make -j8   that cgroup and the command, as one\n"
		"  wplat record -a --per cgroup -d 10        the machine, each cgroup its own scope\n"
		"  wplat record -p 1234,1240 -d 5            running processes and their descendants\n"
		"  wplat record --span handle -p 1234 -d 30  and time each call of a function\n"
		"  wplat record -a --retain 2h -o wplat.d    leave it on, and keep the latest two hours\n",
	.description =
		"Counts the running threads of each scope and samples them, into a file that "
		"the other verbs read. With a command alone, the scope is that command and all "
		"its descendants. With one cgroup and a command, it is both. Beside any other "
		"target, a command only times the recording.\n"
		"A recording ends when the command exits, after the time given to -d, or on "
		"Ctrl-C. wplat exits with the command's status, and writes the file whatever "
		"that is. Under sudo the command runs as you, and the file is yours.\n"
		"Of several events, the first is sampled, and all are counted for report --header.\n"
		"A span is a function from its entry to its return, or the time between two points: "
		"A..B. A point is FUNCTION, FILE:FUNCTION, usdt:PROVIDER:NAME or kernel:FUNCTION. "
		"Give --span once for each kind, and read them with wplat spans.\n"
		"With --retain, -o names a folder. It holds the latest stretch that fits the bound, "
		"across restarts, and the other verbs read it with -i. SIGUSR2 sets a copy aside under "
		"FOLDER/saved, and so does a span, a wait or a pressure over its --save limit.\n"
		"The module needs CAP_PERFMON, and is loaded when root first records. Without "
		"it, wplat uses perf events and says so. wplat doctor explains why.",
	.sample = "$ wplat record -g -- make -s -j2\n"
		  "wplat: using the perf engine: the wplat module is not loaded\n"
		  "wplat: wrote wplat.data: 3.43 s elapsed, 1,925 samples, 60.0 kB\n",
	.options =
		(const struct option_spec *const[]){ target_options, options, invocation_options,
						     sampling_options, detail_options, span_options,
						     retain_options, engine_options, NULL },
	.takes_command = true,
	.run = run_record,
};
