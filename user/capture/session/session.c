// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <time.h>

#include "capture/python/reader.h"
#include "capture/recorder/segmenter.h"
#include "capture/session/runtime_files.h"
#include "capture/session/session.h"
#include "capture/session/setup.h"
#include "symbols/file_sweep.h"
#include "util/file.h"

/* A recorder that is killed loses at most this and its backlog. */
#define CHECKPOINT_INTERVAL NS_PER_S
/* Between drains, while a span waits for its file to be mapped. */
#define PROBE_WAIT_INTERVAL (2 * NS_PER_MS)

struct error *session_init(struct session *session, const struct capture_options *options)
{
	struct rlimit *files = &session->file_limit;

	*session = (struct session){ .options = options };
	/* Each mapped file is held open, and each CPU has its events. The command keeps its limit. */
	if (!getrlimit(RLIMIT_NOFILE, files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files->rlim_max, files->rlim_max });
	/* Left to itself, malloc() would keep the large blocks that reading a binary frees. */
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
	file_table_init(&session->files, true);
	return engine_create(options, &session->files, &session->engine, &session->passed_over) ?:
		       counters_init(&session->counters, &options->target, &options->counted);
}

struct error *session_place_probes(struct session *session, u32 held)
{
	if (!session->options->spans.count)
		return NULL;
	calibration_run(&session->calibration, session->engine);
	return prober_create(session->engine, held, &session->prober);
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

static void schedule_checkpoint(struct session *session)
{
	const struct segmenter *segmenter = session->segmenter;

	session->next_checkpoint =
		clock_now() + (segmenter ? segmenter->checkpoint_interval : CHECKPOINT_INTERVAL);
}

static struct error *start_recorder(struct session *session, int output_fd)
{
	const char *engine = session->engine->type->name;
	struct segmenter *segmenter = session->segmenter;
	struct error *error = NULL;
	struct writer *writer;

	if (segmenter) {
		writer = segmenter->begin(segmenter, engine);
	} else {
		writer = session->writer = writer_create(output_fd);
		setup_write(writer, session->options, engine);
		error = writer_commit(writer, false);
	}
	if (error)
		return error;
	usable_cpus_init(&session->usable_cpus, session->options);
	session->python = python_reader_create(session->engine);
	session->recorder = recorder_create(writer, session->options, NULL);
	if (segmenter)
		recorder_set_segmenter(session->recorder, segmenter, &session->files);
	error = pipeline_init(&session->pipeline, session->recorder);
	session->running = !error;
	return error;
}

struct error *session_start(struct session *session, int output_fd)
{
	bool writes = output_fd >= 0 || session->segmenter;
	struct error *error = writes ? start_recorder(session, output_fd) : NULL;

	if (error)
		return error;
	if (!writes)
		session->stat_sink = stat_sink_create(&session->options->target);
	else if (session->options->off_cpu &&
		 (session->segmenter || !session->options->in_intervals))
		session->watcher = watcher_create(session->options);
	/* An engine that can do better says so as it starts. */
	if (session->watcher)
		session_note(session, "wait-objects", "sleepers");
	session->machine_cpu_ns = others_cpu_ns();
	error = session->engine->type->start(session->engine, &session->batch);
	counters_enable(&session->counters, true);
	file_table_rest(&session->files);
	if (!error && session->watcher)
		error = watcher_start(session->watcher, session->engine->began, &session->batch);
	schedule_checkpoint(session);
	return error;
}

static void collect(struct session *session, bool checkpoint)
{
	struct engine *engine = session->engine;

	if (session->watcher)
		watcher_collect(session->watcher);
	span_costs_flush(&engine->costs, &session->batch);
	engine->type->drain(engine, &session->batch);
	if (session->watcher)
		watcher_merge(session->watcher, &session->batch);
	if (checkpoint && !session->error) {
		session->error = engine->type->checkpoint(engine, &session->batch);
		schedule_checkpoint(session);
		if (session->segmenter)
			file_table_sweep(&session->files);
	}
	prober_step(session->prober, &session->batch, session->stopped);
	file_table_rest(&session->files);
	if (session->stat_sink) {
		stat_sink_add(session->stat_sink, &session->batch);
		return;
	}
	python_reader_take(session->python, &session->batch);
	usable_cpus_take(&session->usable_cpus, &session->batch);
	if (session->runtime_files)
		runtime_files_take(session->runtime_files, &session->batch);
	pipeline_submit(&session->pipeline, &session->batch);
}

bool session_step(struct session *session, int fd, u64 deadline)
{
	struct engine *engine = session->engine;
	u64 now, interval;

	collect(session, clock_now() >= session->next_checkpoint);
	now = clock_now();
	deadline = MIN(deadline, session->next_checkpoint);
	interval = python_reader_interval(session->python, engine->drain_interval);
	if (prober_is_waiting(session->prober))
		deadline = MIN(deadline, now + PROBE_WAIT_INTERVAL);
	engine->wakers.at[0] = (struct pollfd){ .fd = fd, .events = POLLIN };
	ppoll(engine->wakers.at, engine->wakers.count,
	      &(struct timespec){ .tv_nsec = (long)MIN(interval, deadline - MIN(deadline, now)) },
	      NULL);
	vec_for_each(waker, &engine->wakers) {
		if (waker->revents & POLLPRI)
			session->next_checkpoint = 0;
		if (waker->revents & (POLLHUP | POLLERR | POLLNVAL))
			waker->fd = -1;
	}
	return (session->stat_sink || pipeline_status(&session->pipeline, &session->progress)) &&
	       !session->error && !prober_must_stop(session->prober);
}

void session_note(struct session *session, const char *key, const char *value)
{
	batch_add_info(&session->batch, key, value);
}

u64 session_take_totals(struct session *session, struct totals *totals)
{
	struct recorder_progress *progress = &session->progress;

	if (!session->finished)
		collect(session, true);
	stat_sink_take(session->stat_sink, totals);
	counters_take(&session->counters, &totals->counts);
	vec_for_each(scope, &totals->scopes)
		progress->cpu_ns[session->options->target.split ? 0 : scope->id] += scope->cpu_ns;
	progress->elapsed_ns = totals_scope(&session->stat_sink->known, 0)->elapsed_ns;
	return progress->elapsed_ns;
}

static void note_counts(struct session *session)
{
	count_vec counts = {};

	counters_take(&session->counters, &counts);
	vec_for_each(count, &counts) {
		auto_free char *text = count_encode(count);

		session_note(session, COUNT_INFO_KEY, text);
	}
	vec_deinit(&counts);
}

struct error *session_finish(struct session *session)
{
	struct error *error = NULL;

	counters_enable(&session->counters, false);
	if (!session->error)
		session->error = session->engine->type->stop(session->engine);
	session->stopped = true;
	session->machine_cpu_ns = MAX((s64)(others_cpu_ns() - session->machine_cpu_ns), 0);
	if (!session->stat_sink)
		note_counts(session);
	/* The first drain tells the watcher of the latest processes. */
	for (bool done = !session->watcher; !done; done = watcher_finish(session->watcher))
		collect(session, false);
	collect(session, true);
	if (!session->stat_sink) {
		error = pipeline_deinit(&session->pipeline);
		session->progress = session->pipeline.progress;
	}
	session->running = false;
	session->finished = true;
	if (!error) {
		error = session->error;
		session->error = NULL;
	}
	return error;
}

void session_deinit(struct session *session)
{
	if (!session->options)
		return;
	watcher_destroy(session->watcher);
	python_reader_destroy(session->python);
	if (session->running)
		error_destroy(pipeline_deinit(&session->pipeline));
	engine_destroy(session->engine);
	prober_destroy(session->prober);
	calibration_deinit(&session->calibration);
	counters_deinit(&session->counters);
	stat_sink_destroy(session->stat_sink);
	usable_cpus_deinit(&session->usable_cpus);
	recorder_destroy(session->recorder);
	runtime_files_destroy(session->runtime_files);
	if (session->writer)
		writer_destroy(session->writer);
	file_table_deinit(&session->files);
	error_destroy(session->passed_over);
	error_destroy(session->error);
	vec_deinit(&session->batch);
	if (session->file_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &session->file_limit);
	*session = (struct session){};
}
