// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "cmd/job.h"

enum {
	OPTION_KEEP_ROOT = 0x400
};

const struct option_spec job_options[] = {
	{ 'd', "duration", "SECONDS", "stop after this long" },
	{ 'q', "quiet", NULL, "print no notes, only errors and losses" },
	{ OPTION_KEEP_ROOT, "keep-root", NULL,
	  "under sudo, run the command and own the file as root" },
	{},
};

bool job_take_option(struct job *job, struct cmdline *line, int key)
{
	if (key == 'd')
		job->duration = cmdline_duration(line, line->value);
	else if (key == 'q')
		job->quiet = true;
	else if (key == OPTION_KEEP_ROOT)
		job->keep_root = true;
	else
		return target_take_option(&job->request, &job->options.target, line, key);
	if (key == 'd' && !job->duration)
		cmdline_refuse_value(line, "a time above zero");
	return true;
}

void job_settle(struct job *job, struct cmdline *line)
{
	job->options.command = *cmdline_rest(line) ? cmdline_rest(line) : NULL;
	target_settle(&job->request, &job->options.target, line, job->options.command);
}

struct error *job_init(struct job *job)
{
	job->child.channel = -1;
	job->under_sudo = !job->keep_root && invoker_init(&job->invoker);
	return signals_init(&job->signals);
}

void job_deinit(struct job *job)
{
	invoker_deinit(&job->invoker);
	target_deinit(&job->request, &job->options.target);
	free(job->options.event.name);
	free(job->options.typed);
	events_deinit(&job->options.counted);
}

struct error *job_hold(struct job *job, struct child *child, char **command)
{
	return child_init(child, command, &job->signals.original,
			  job->under_sudo ? &job->invoker : NULL);
}

struct error *job_prepare(struct job *job)
{
	struct error *error =
		job->options.command ? job_hold(job, &job->child, job->options.command) : NULL;

	return error ?:
		       target_open(&job->request, &job->options.target, job->child.pid, job->quiet);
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

struct error *job_go_live(struct job *job, int output_fd)
{
	struct error *error = session_init(&job->session, &job->options);

	announce_engine(job, error);
	error = error ?: session_start(&job->session, output_fd);
	if (!error && job->options.command)
		error = child_release(&job->child);
	return error;
}

bool job_step(struct job *job, u64 deadline)
{
	u64 end = job->duration ? job->session.engine->began + job->duration : UINT64_MAX;

	if (!session_step(&job->session, job->signals.fd, MIN(deadline, end)))
		return false;
	job->interrupted |= signals_take(&job->signals, &job->child);
	if (job->interrupted || clock_now() >= end)
		return false;
	return job->options.command ? job->child.pid :
				      job->duration || !target_has_ended(&job->options.target);
}

int job_end(struct job *job)
{
	session_deinit(&job->session);
	child_abandon(&job->child);
	/* The session may end first, but we never cut the command short. */
	job->interrupted |= signals_wait_for(&job->signals, &job->child);
	target_close(&job->options.target);
	return job->child.status;
}
