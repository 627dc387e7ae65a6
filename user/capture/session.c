// SPDX-License-Identifier: GPL-2.0-only
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <wplat/version.h>

#include "capture/session.h"
#include "util/file.h"
#include "util/text.h"

/* Short, so that a program's file is opened before a build can delete it. */
#define DRAIN_INTERVAL (10 * NS_PER_MS)
/* A recorder that is killed loses at most this and its backlog. */
#define CHECKPOINT_INTERVAL NS_PER_S

struct error *session_init(struct session *session, const struct capture_options *options)
{
	struct rlimit files;

	/* Each mapped file is held open, and each CPU has its events. The command keeps its limit. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	*session = (struct session){ .options = options };
	file_table_init(&session->files, true);
	return engine_create(options, &session->files, &session->engine, &session->passed_over);
}

static void write_header(struct session *session)
{
	static const char *const splits[] = { "none", "cgroup", "process" };
	const struct capture_options *options = session->options;
	struct writer *writer = session->writer;
	struct utsname system = {};

	uname(&system);
	writer_info(writer, "wplat", WPLAT_VERSION);
	writer_info(writer, "engine", session->engine->type->name);
	if (options->command) {
		auto_free char *line = text_join_quoted(
			options->no_args ? (char *[]){ options->command[0], NULL } :
					   options->command);
		auto_free char *folder = get_current_dir_name();

		writer_info(writer, "command", line);
		writer_info(writer, "folder", folder ?: "");
	}
	writer_info(writer, "host", system.nodename);
	writer_info(writer, "kernel", system.release);
	writer_info(writer, "machine", system.machine);
	writer_info_number(writer, "cpus",
			   options->target.cpus.count ?: (u64)sysconf(_SC_NPROCESSORS_ONLN));
	writer_info_number(writer, "date", time(NULL));
	writer_info(writer, "event", options->event.name);
	writer_info_number(writer, "frequency", options->frequency);
	writer_info_number(writer, "period", options->period);
	writer_info(writer, "stacks", stack_method_name(options->stacks));
	writer_info(writer, "split", splits[options->target.split]);
	writer_info(writer, "off-cpu", options->off_cpu ? "yes" : "no");
	writer_info(writer, "arguments", options->no_args ? "no" : "yes");
}

/* The first line of /proc/stat is "cpu USER NICE SYSTEM ...", in clock ticks. */
static u64 others_cpu_ns(void)
{
	auto_free char *stat = file_read(NULL, "/proc/stat");
	char *at = stat ? stat + strcspn(stat, " ") : NULL;
	struct timespec own;
	u64 ticks = 0;

	for (int i = 0; at && i < 3; i++)
		ticks += strtoull(at, &at, 10);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	return ticks * (NS_PER_S / sysconf(_SC_CLK_TCK)) - own.tv_sec * NS_PER_S - own.tv_nsec;
}

struct error *session_start(struct session *session, int output_fd)
{
	struct error *error;

	session->writer = writer_create(output_fd);
	write_header(session);
	error = writer_commit(session->writer, false);
	if (error)
		return error;
	session->recorder = recorder_create(session->writer, session->options, NULL);
	error = pipeline_init(&session->pipeline, session->recorder);
	if (error)
		return error;
	session->running = true;
	session->machine_cpu_ns = others_cpu_ns();
	error = session->engine->type->start(session->engine, &session->batch);
	session->next_checkpoint = clock_now() + CHECKPOINT_INTERVAL;
	return error;
}

static void collect(struct session *session, bool checkpoint)
{
	struct engine *engine = session->engine;

	engine->type->drain(engine, &session->batch);
	if (checkpoint && !session->error) {
		session->error = engine->type->checkpoint(engine, &session->batch);
		session->next_checkpoint = clock_now() + CHECKPOINT_INTERVAL;
	}
	pipeline_submit(&session->pipeline, &session->batch);
}

bool session_step(struct session *session, int fd, u64 deadline)
{
	struct engine *engine = session->engine;
	u64 now;

	collect(session, clock_now() >= session->next_checkpoint);
	now = clock_now();
	engine->wakers.at[0] = (struct pollfd){ .fd = fd, .events = POLLIN };
	ppoll(engine->wakers.at, engine->wakers.count,
	      &(struct timespec){
		      .tv_nsec = (long)MIN(DRAIN_INTERVAL, deadline - MIN(deadline, now)) },
	      NULL);
	vec_for_each(waker, &engine->wakers) {
		if (waker->revents & POLLPRI)
			session->next_checkpoint = 0;
		if (waker->revents & (POLLHUP | POLLERR | POLLNVAL))
			waker->fd = -1;
	}
	return pipeline_status(&session->pipeline, &session->tally) && !session->error;
}

struct error *session_finish(struct session *session)
{
	struct error *error;

	if (!session->error)
		session->error = session->engine->type->stop(session->engine);
	session->machine_cpu_ns = MAX((s64)(others_cpu_ns() - session->machine_cpu_ns), 0);
	collect(session, true);
	error = pipeline_deinit(&session->pipeline);
	session->running = false;
	session->tally = session->pipeline.tally;
	if (!error) {
		error = session->error;
		session->error = NULL;
	}
	return error;
}

void session_deinit(struct session *session)
{
	if (session->running)
		error_destroy(pipeline_deinit(&session->pipeline));
	engine_destroy(session->engine);
	recorder_destroy(session->recorder);
	if (session->writer)
		writer_destroy(session->writer);
	file_table_deinit(&session->files);
	error_destroy(session->passed_over);
	error_destroy(session->error);
	vec_deinit(&session->batch);
}
