// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <unistd.h>

#include "cmd/record_summary.h"
#include "cmd/sampling.h"
#include "cmd/signals.h"
#include "cmd/target.h"
#include "cmd/verbs.h"
#include "render/style.h"
#include "store/output.h"

#define PROGRESS_INTERVAL (250 * NS_PER_MS)

enum {
	OPTION_NO_EFFECT = 0x100,
	OPTION_KEEP_ROOT
};

static const struct option_spec options[] = {
	{ 'o', "output", "FILE", "default wplat.data; the previous one becomes FILE.old" },
	{ 'd', "duration", "SECONDS", "stop after this long" },
	{ 'q', "quiet", NULL, "print only errors and losses" },
	{ OPTION_KEEP_ROOT, "keep-root", NULL,
	  "under sudo, run the command and own the file as root" },
	{ OPTION_NO_EFFECT, "latency", NULL, NULL },
	{},
};

struct job {
	const char *path;
	u64 duration;
	bool quiet;
	bool keep_root;
	struct target_request request;
	struct capture_options options;

	struct signals signals;
	struct child child;
	struct output output;
	struct session session;
};

static void parse(struct job *job, struct cmdline *line)
{
	sampling_set_defaults(&job->options);
	for (int key; (key = cmdline_next(line));) {
		if (key == 'o')
			job->path = line->value;
		else if (key == 'd')
			job->duration = cmdline_duration(line, line->value);
		else if (key == 'q')
			job->quiet = true;
		else if (key == OPTION_KEEP_ROOT)
			job->keep_root = true;
		else if (!target_take_option(&job->request, &job->options.target, line, key))
			sampling_take_option(&job->options, line, key);
		if (key == 'd' && !job->duration)
			cmdline_refuse_value(line, "a time above zero");
	}
	if (!strcmp(job->path, "-"))
		cmdline_refuse(line, "-o takes a file: standard output belongs to the command");
	job->options.command = *cmdline_rest(line) ? cmdline_rest(line) : NULL;
	sampling_settle(&job->options, line);
	target_settle(&job->request, &job->options.target, line, job->options.command);
}

static void announce_engine(struct job *job, const struct error *failure)
{
	struct session *session = &job->session;

	if (session->passed_over && failure)
		message_note("%s", session->passed_over->message);
	else if (session->passed_over && !job->quiet)
		message_note("using the %s engine: %s", session->engine->type->name,
			     session->passed_over->message);
	if (!failure && session->engine->caveat && !job->quiet)
		message_warn(error_remedy(error_create("%s", session->engine->caveat->message),
					  "%s", session->engine->caveat->remedy));
}

/* Up to here the previous recording is untouched, and the command has not run. */
static struct error *go_live(struct job *job)
{
	struct error *error = session_init(&job->session, &job->options);

	announce_engine(job, error);
	error = error ?: session_start(&job->session, job->output.fd);
	if (!error && job->options.command)
		error = child_release(&job->child);
	return error;
}

/* A line would get mixed up with what a recorded command prints, so the title bar is used then. */
static void show_progress(const struct job *job, u64 *next)
{
	const struct session *session = &job->session;
	u64 now = clock_now();

	if (job->quiet || now < *next)
		return;
	*next = now + PROGRESS_INTERVAL;
	message_progress(
		job->options.target.command && isatty(STDOUT_FILENO),
		"recording: %s, %s samples, %s%s", style_time(now - session->engine->began).text,
		style_count(session->tally.nr_samples).text, style_bytes(session->tally.bytes).text,
		job->duration || job->options.command ? "" : "; Ctrl-C ends it");
}

static void record_until_done(struct job *job)
{
	u64 deadline = job->duration ? job->session.engine->began + job->duration : UINT64_MAX;
	u64 next_progress = 0;

	while (session_step(&job->session, job->signals.fd, deadline) &&
	       !signals_take(&job->signals, &job->child) && clock_now() < deadline) {
		if (job->options.command ? !job->child.pid :
					   !job->duration && target_has_ended(&job->options.target))
			break;
		show_progress(job, &next_progress);
	}
	message_clear_progress();
}

static struct error *record(struct job *job)
{
	struct error *error = go_live(job), *unpublished;

	if (error)
		return error;
	unpublished = output_publish(&job->output);
	record_until_done(job);
	error = session_finish(&job->session);
	if (error && error->code)
		error = error_remedy(error, "%s holds what came before; free some space, or use -o",
				     job->path);
	if (error || unpublished) {
		error_destroy(error ? unpublished : NULL);
		return error ?: unpublished;
	}
	record_summary_show(&job->session, job->path, job->quiet);
	return NULL;
}

/* Everything that comes before the recording itself. */
static struct error *prepare(struct job *job)
{
	struct error *error = signals_init(&job->signals);
	struct invoker invoker = {};
	bool under_sudo = !job->keep_root && invoker_init(&invoker);

	if (!error && job->options.command)
		error = child_init(&job->child, job->options.command, &job->signals.original,
				   under_sudo ? &invoker : NULL);
	error = error ?:
			target_open(&job->request, &job->options.target, job->child.pid,
				    job->quiet);
	error = error ?: output_init(&job->output, job->path);
	if (!error && under_sudo && job->output.temporary &&
	    fchown(job->output.fd, invoker.uid, invoker.gid))
		message_warn(error_from_errno("%s will belong to root", job->path));
	invoker_deinit(&invoker);
	return error;
}

static int run_record(struct cmdline *line)
{
	struct job job = { .path = "wplat.data", .child.channel = -1, .output.fd = -1 };
	struct error *error;
	int status;

	parse(&job, line);
	error = prepare(&job);
	if (!error) {
		error = record(&job);
		session_deinit(&job.session);
	}
	status = error ? EXIT_FAILURE : EXIT_SUCCESS;
	if (error)
		message_error(error);
	output_deinit(&job.output);
	child_abandon(&job.child);
	/* The recording may end first, but we never cut the command short. */
	signals_wait_for(&job.signals, &job.child);
	target_close(&job.request, &job.options.target);
	return job.child.status ?: status;
}

const struct verb record_verb = {
	.name = "record",
	.summary = "record a command, a cgroup, running processes or the machine",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.examples =
		"  wplat record -- make -j8                  a command and all that it starts\n"
		"  wplat record -a --cgroup build            a cgroup subtree, until Ctrl-C\n"
		"  wplat record --cgroup build -- make -j8   that cgroup and the command, as one\n"
		"  wplat record -a --per cgroup -d 10        the machine, each cgroup its own scope\n"
		"  wplat record -p 1234,1240 -d 5            running processes and their descendants\n",
	.description =
		"Counts the running threads of each scope and samples them, into a file that "
		"the other verbs read. With a command alone, the scope is that command and all "
		"its descendants. With one cgroup and a command, it is both. Beside any other "
		"target, a command only times the recording.\n"
		"A recording ends when the command exits, after the time given to -d, or on "
		"Ctrl-C. wplat exits with the command's status, and writes the file whatever "
		"that is. Under sudo the command runs as you, and the file is yours.\n"
		"The module needs CAP_PERFMON, and is loaded when root first records. Without "
		"it, wplat uses perf events and says so. wplat doctor explains why.",
	.sample = "$ wplat record -g -- make -s -j2\n"
		  "wplat: using the perf engine: the wplat module is not loaded\n"
		  "wplat: wrote wplat.data: 3.43 s elapsed, 1,925 samples, 60.0 kB\n",
	.options = (const struct option_spec *const[]){ target_options, options, sampling_options,
							NULL },
	.takes_command = true,
	.run = run_record,
};
