// SPDX-License-Identifier: GPL-2.0-only
/*
 * restream none|fp|dwarf HZ COMMAND...: keeps all the records of a command in memory, deals them
 * out to 256 rings, and times the recorder on those. Prints the samples a second.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "capture/base/merge.h"
#include "capture/recorder/pipeline.h"
#include "capture/session/child.h"
#include "capture/session/engine_choice.h"

#define NR_RINGS 256
/* What so many CPUs give between two drains, at the default rate. */
#define RECORDS_PER_DRAIN (NR_RINGS * 10ULL)

typedef VEC(const struct wplat_record *) record_vec;

/* Its records are every 256th of the stream, and each one's place there stands for its time. */
struct ring {
	struct source source;
	const record_vec *stream;
	size_t next;
};

static bool peek(struct source *source, u64 *time)
{
	const struct ring *ring = container_of(source, struct ring, source);

	*time = ring->next;
	return ring->next < ring->stream->count;
}

static void take(struct source *source, void *batch)
{
	struct ring *ring = container_of(source, struct ring, source);
	const struct wplat_record *record = ring->stream->at[ring->next];

	bytes_append(batch, record, record->size);
	ring->next += NR_RINGS;
}

static void check(const struct error *error)
{
	if (error)
		errx(1, "%s", error->message);
}

static void capture(const struct capture_options *options, struct child *child,
		    struct file_table *files, byte_vec *all)
{
	struct error *passed_over;
	struct engine *engine;

	check(engine_create(options, files, &engine, &passed_over));
	check(engine->type->start(engine, all));
	check(child_release(child));
	while (!child_reap(child, false)) {
		poll(engine->wakers.at, engine->wakers.count, 10);
		engine->type->drain(engine, all);
	}
	if (child->status)
		errx(1, "the command failed");
	check(engine->type->stop(engine));
	engine->type->drain(engine, all);
	check(engine->type->checkpoint(engine, all));
	engine_destroy(engine);
}

static double replay(const struct capture_options *options, const record_vec *stream)
{
	struct writer *writer = writer_create(open("/dev/null", O_WRONLY));
	static struct ring rings[NR_RINGS];
	struct pipeline pipeline;
	struct merge merge = {};
	byte_vec batch = {};
	u64 began = clock_now();

	for (size_t i = 0; i < NR_RINGS; i++) {
		rings[i] = (struct ring){ { peek, take }, stream, i };
		*vec_push(&merge.sources) = &rings[i].source;
	}
	check(pipeline_init(&pipeline, recorder_create(writer, options, NULL)));
	for (u64 done = 0; done < stream->count; done += RECORDS_PER_DRAIN) {
		merge_drain(&merge, done + RECORDS_PER_DRAIN, &batch);
		pipeline_submit(&pipeline, &batch);
	}
	check(pipeline_deinit(&pipeline));
	merge_deinit(&merge);
	return ratio(pipeline.progress.nr_samples * NS_PER_S, clock_now() - began);
}

int main(int argc, char **argv)
{
	struct capture_options options = {
		.engine = "perf",
		.event = { .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE },
		.target.name = "stream",
	};
	struct file_table files;
	record_vec stream = {};
	byte_vec all = {};
	struct child child;
	sigset_t signals;

	if (argc < 4)
		errx(2, "usage: restream none|fp|dwarf HZ COMMAND...");
	while (options.stacks < STACKS_DWARF &&
	       strcmp(stack_method_name(options.stacks), argv[1]) != 0)
		options.stacks++;
	options.frequency = strtoul(argv[2], NULL, 10);
	sigemptyset(&signals);
	check(child_init(&child, argv + 3, &signals, NULL));
	options.target.command = child.pid;
	file_table_init(&files, true);
	capture(&options, &child, &files, &all);
	batch_for_each(record, &all)
		*vec_push(&stream) = record;
	printf("%.0f\n", replay(&options, &stream));
	vec_deinit(&stream);
	return 0;
}
