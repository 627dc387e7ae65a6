// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "capture/session/runtime_files.h"
#include "capture/session/runtime_options.h"
#include "cmd/invocation.h"
#include "cmd/span_options.h"
#include "cmd/watchdog.h"
#include "util/file.h"

enum {
	OPTION_KEEP_ROOT = 0x400
};

const struct option_spec invocation_options[] = {
	{ 'd', "duration", "SECONDS", "stop after this long" },
	{ 'q', "quiet", NULL, "print no notes, only errors and losses" },
	{ OPTION_KEEP_ROOT, "keep-root", NULL,
	  "under sudo, run the command and own the file as root" },
	{},
};

bool invocation_take_option(struct invocation *invocation, struct cmdline *line, int key)
{
	if (key == 'd')
		invocation->duration = cmdline_duration(line, line->value);
	else if (key == 'q')
		invocation->quiet = true;
	else if (key == OPTION_KEEP_ROOT)
		invocation->keep_root = true;
	else
		return target_take_option(&invocation->request, &invocation->options.target, line,
					  key);
	if (key == 'd' && !invocation->duration)
		cmdline_refuse_value(line, "a time above zero");
	return true;
}

void invocation_settle(struct invocation *invocation, struct cmdline *line)
{
	invocation->options.command = *cmdline_rest(line) ? cmdline_rest(line) : NULL;
	target_settle(&invocation->request, &invocation->options.target, line,
		      invocation->options.command);
}

struct error *invocation_init(struct invocation *invocation, const char *output)
{
	invocation->child.channel = -1;
	invocation->under_sudo = !invocation->keep_root && invoker_init(&invocation->invoker);
	file_reserve_descriptors();
	return signals_init(&invocation->signals, invocation->retains) ?:
		       watchdog_start(&invocation->signals, output, invocation->duration);
}

void invocation_deinit(struct invocation *invocation)
{
	invoker_deinit(&invocation->invoker);
	target_deinit(&invocation->request, &invocation->options.target);
	free(invocation->options.event.name);
	free(invocation->options.typed);
	vec_deinit(&invocation->options.spans);
	events_deinit(&invocation->options.sampled);
	events_deinit(&invocation->options.counted);
}

/* Not to a command that only times the recording. */
static bool gives_runtimes_options(const struct invocation *invocation)
{
	const struct target *target = &invocation->options.target;

	if (!invocation->options.runtimes || !invocation->options.command)
		return false;
	return invocation->request.follows_command ?
		       invocation->request.cgroups.count <= 1 :
		       target->machine && !target->by_user && !target->cpus.count;
}

struct error *invocation_hold(struct invocation *invocation, struct child *child, char **command)
{
	const struct invoker *user = invocation->under_sudo ? &invocation->invoker : NULL;

	if (gives_runtimes_options(invocation))
		runtime_options_export(&invocation->signals.original, user);
	return child_init(child, command, &invocation->signals.original, user);
}

struct error *invocation_prepare(struct invocation *invocation)
{
	struct error *error = invocation->options.command ?
				      invocation_hold(invocation, &invocation->child,
						      invocation->options.command) :
				      NULL;

	return error ?:
		       target_open(&invocation->request, &invocation->options.target,
				   invocation->child.pid, invocation->quiet);
}

static void announce_engine(struct invocation *invocation, const struct error *failure)
{
	struct session *session = &invocation->session;

	if (session->passed_over && failure)
		message_note("%s", session->passed_over->message);
	else if (session->passed_over && !invocation->quiet)
		message_note("using the %s engine: %s", session->engine->type->name,
			     session->passed_over->message);
	if (!failure && session->engine->caveat && !invocation->quiet)
		message_warn(error_remedy(error_create("%s", session->engine->caveat->message),
					  "%s", session->engine->caveat->remedy));
}

struct error *invocation_go_live(struct invocation *invocation, int output_fd)
{
	struct error *error = session_init(&invocation->session, &invocation->options);

	announce_engine(invocation, error);
	invocation->session.segmenter = invocation->segmenter;
	if (gives_runtimes_options(invocation))
		invocation->session.runtime_files = runtime_files_create(invocation->child.pid);
	error = error ?: session_place_probes(&invocation->session, invocation->child.pid);
	if (!error)
		span_messages_show(invocation->session.prober, invocation->quiet);
	error = error ?: session_start(&invocation->session, output_fd);
	if (!error && invocation->options.command)
		error = child_release(&invocation->child);
	return error;
}

bool invocation_step(struct invocation *invocation, u64 deadline)
{
	u64 end = invocation->duration ? invocation->session.engine->began + invocation->duration :
					 UINT64_MAX;

	watchdog_note_run(end, invocation->child.pid);
	if (!session_step(&invocation->session, invocation->signals.fd, MIN(deadline, end)))
		return false;
	invocation->interrupted |= signals_take(&invocation->signals, &invocation->child);
	if (invocation->interrupted)
		watchdog_note_signal();
	if (!invocation->child.pid)
		watchdog_note_run(end, 0);
	if (invocation->interrupted || clock_now() >= end)
		return false;
	return invocation->options.command ?
		       invocation->child.pid :
		       invocation->duration || !target_has_ended(&invocation->options.target);
}

int invocation_end(struct invocation *invocation)
{
	session_deinit(&invocation->session);
	child_abandon(&invocation->child);
	/* The session may end first, but we never cut the command short. */
	invocation->interrupted |= signals_wait_for(&invocation->signals, &invocation->child);
	watchdog_note_run(UINT64_MAX, 0);
	target_close(&invocation->options.target);
	return invocation->child.status;
}
