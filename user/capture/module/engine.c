// SPDX-License-Identifier: GPL-2.0-only
/* The module does the counting. Mappings come from a dummy perf event on each CPU. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wplat/ring.h>

#include "capture/base/engine.h"
#include "capture/base/merge.h"
#include "capture/base/sideband.h"
#include "capture/event/perf_ring.h"
#include "capture/module/defaults.h"
#include "capture/module/file.h"
#include "capture/module/file_watch.h"
#include "capture/module/inherited_rss.h"
#include "capture/module/interpreters.h"
#include "capture/module/link.h"

#define SIDEBAND_RING_BYTES (256 << 10)
#define READ_BYTES (256 << 10)
#define QUIET_INTERVAL (250 * NS_PER_MS)
/* The wakers are the caller's, the device, the mounts, and then each CPU's side band. */
#define MOUNTS_WAKER 2
#define FIRST_SIDEBAND_WAKER 3

struct cpu {
	struct source module_source;
	struct source sideband_source;
	struct wplat_ring_end ring;
	struct perf_ring sideband;
	bool came_online;
};

struct module_engine {
	struct engine base;
	struct capture_options options; /* with our defaults filled in */
	struct module_link link;
	int fd;
	u32 nr_cpus;
	struct cpu *cpus;
	struct merge merge;
	struct sideband sideband;
	struct file_watch *file_watch; /* NULL if files are not observed */
	struct inherited_rss inherited_rss;
	struct interpreters interpreters;
	bool has_calls;
	bool lacks_sideband;
	bool missed_mappings;
	bool took_sideband; /* in this drain */
	byte_vec *batch;    /* during a drain */
};

static bool peek_module(struct source *source, u64 *time)
{
	const struct wplat_record *record =
		wplat_ring_peek(&container_of(source, struct cpu, module_source)->ring);

	if (record)
		*time = record->time;
	return record;
}

static void take_module(struct source *source, void *context)
{
	struct cpu *cpu = container_of(source, struct cpu, module_source);
	struct wplat_record *record = wplat_ring_cursor(&cpu->ring);
	struct module_engine *engine = context;

	cpu->came_online |= record->type == WPLAT_RECORD_CPU_ONLINE;
	inherited_rss_take(&engine->inherited_rss, record);
	if (record->type != WPLAT_RECORD_FILE)
		bytes_append(engine->batch, record, record->size);
	if (engine->file_watch)
		file_watch_take(engine->file_watch, record, engine->batch);
	wplat_ring_consume(&cpu->ring, record->size);
}

/* With the dummy event's settings, every record ends in its time. */
static u64 time_of(const struct perf_event_header *record)
{
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

static bool peek_sideband(struct source *source, u64 *time)
{
	const struct perf_event_header *record =
		perf_ring_peek(&container_of(source, struct cpu, sideband_source)->sideband);

	if (record)
		*time = time_of(record);
	return record;
}

static void take_sideband(struct source *source, void *context)
{
	struct perf_ring *ring = &container_of(source, struct cpu, sideband_source)->sideband;
	const struct perf_event_header *record = perf_ring_peek(ring);
	struct cursor body = cursor_over(record + 1, record->size - sizeof(*record));
	struct module_engine *engine = context;

	engine->took_sideband = true;
	if (record->type == PERF_RECORD_LOST) {
		cursor_u64(&body);
		batch_add_loss(engine->batch, LOSS_MAPPING, cursor_u64(&body));
		engine->missed_mappings = true;
	} else {
		sideband_translate(&engine->sideband, record, body, time_of(record), engine->batch);
	}
	perf_ring_consume(ring, record);
}

/* Without it, names come from /proc at each checkpoint, and short processes have none. */
static void open_sideband(struct module_engine *engine, u32 number)
{
	struct perf_ring *ring = &engine->cpus[number].sideband;
	struct pollfd *waker = &engine->base.wakers.at[FIRST_SIDEBAND_WAKER + number];
	struct perf_event_attr attr;
	int fd;

	if (!options_take_samples(&engine->options))
		return;
	perf_ring_deinit(ring);
	perf_attr_init(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	perf_attr_add_sideband(&attr);
	attr.watermark = 1;
	attr.wakeup_watermark = 1;
	waker->fd = -1;
	fd = perf_event_open_on(&attr, -1, (int)number, 0);
	if (fd >= 0 && !perf_ring_init(ring, fd, SIDEBAND_RING_BYTES / getpagesize())) {
		waker->fd = fd;
		return;
	}
	/* ENODEV means that the CPU is offline. */
	engine->lacks_sideband |= errno != ENODEV;
	if (errno != ENODEV && !engine->base.caveat)
		engine->base.caveat = error_remedy(
			error_from_errno(
				"short processes will lack function names: cannot follow mappings"),
			"run wplat with sudo, or set kernel.perf_event_paranoid to 2");
	close_indirect(&fd);
}

static size_t ring_span(const struct module_engine *engine)
{
	return (1 + 2 * (size_t)engine->options.ring_pages) * getpagesize();
}

static struct error *map_ring(struct module_engine *engine, u32 number)
{
	struct cpu *cpu = &engine->cpus[number];
	char *base = mmap(NULL, ring_span(engine), PROT_READ | PROT_WRITE, MAP_SHARED, engine->fd,
			  (off_t)(number * ring_span(engine)));

	if (base == MAP_FAILED)
		return errno == ENODEV ? NULL :
					 error_from_errno("cannot map the ring of CPU %u", number);
	*cpu = (struct cpu){
		.module_source = { peek_module, take_module },
		.sideband_source = { peek_sideband, take_sideband },
		.ring = { .control = (void *)base,
			  .data = base + getpagesize(),
			  .size = (u64)engine->options.ring_pages * getpagesize() },
	};
	*vec_push(&engine->merge.sources) = &cpu->module_source;
	*vec_push(&engine->merge.sources) = &cpu->sideband_source;
	open_sideband(engine, number);
	return NULL;
}

/* Frees @reason. A recording is of use without files, so only --files earns a warning. */
static void do_without_files(struct module_engine *engine, struct error *reason)
{
	if (engine->options.files)
		engine->base.caveat =
			error_remedy(error_create("files are not observed: %s", reason->message),
				     "%s", reason->remedy);
	error_destroy(reason);
}

/* An older module refuses the newer flags. Any other fault is found again without them. */
static struct error *configure_optional(struct module_engine *engine)
{
	u32 flags = WPLAT_F_CALLS | (engine->interpreters.link ? WPLAT_F_PYTHON : 0);

	for (;; flags = flags & WPLAT_F_PYTHON ? WPLAT_F_CALLS : 0) {
		struct error *refusal =
			module_configure(&engine->link, engine->fd, &engine->options, flags);

		engine->has_calls = flags & WPLAT_F_CALLS;
		engine->interpreters.refused = !(flags & WPLAT_F_PYTHON);
		if (!refusal || refusal->code != EINVAL || !flags)
			return refusal;
		error_destroy(refusal);
	}
}

/* An older module refuses the flags for files, as does one whose kernel cannot watch them. */
static struct error *configure(struct module_engine *engine)
{
	struct error *refusal = configure_optional(engine);
	struct error *error;

	if (!engine->options.file_uses)
		return refusal;
	if (!refusal) {
		error = file_watch_create(&engine->link, engine->fd, &engine->file_watch);
		if (error)
			do_without_files(engine, error);
		return NULL;
	}
	if (refusal->code != EINVAL && refusal->code != EOPNOTSUPP)
		return refusal;
	engine->options.file_uses = false;
	error = configure_optional(engine);
	if (error)
		error_destroy(refusal);
	else
		do_without_files(engine, refusal);
	return error;
}

/* Of the flags that an older module does not know, the one for spans cannot be done without. */
static struct error *explain_old_module(const struct module_engine *engine, struct error *refusal)
{
	if (!refusal || !engine->options.spans.count || !strstr(refusal->message, "reserved bit"))
		return refusal;
	error_destroy(refusal);
	return error_remedy(error_create("the loaded wplat module is too old for --span"),
			    "load the module that was built with this tool, or use --engine perf");
}

static struct error *module_init(struct engine *base)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);
	struct module_recording created = {};
	struct error *error;

	engine->fd = -1;
	engine->options = *base->options;
	engine->sideband.files = base->files;
	engine->sideband.filter.target = &base->options->target;
	module_choose_defaults(&engine->options);
	error = module_file_load() ?: module_link_init(&engine->link);
	error = error ?: module_open_device(&engine->fd);
	if (!error)
		error = module_command(&engine->link, WPLAT_CMD_CREATE, engine->fd, &created);
	if (options_take_samples(base->options) && !base->options->no_python)
		engine->interpreters = (struct interpreters){ .link = &engine->link,
							      .fd = engine->fd,
							      .filter = &engine->sideband.filter };
	if (!error)
		error = explain_old_module(engine, configure(engine));
	engine->nr_cpus = created.nr_rings;
	engine->cpus = xcalloc_array(engine->nr_cpus, sizeof(*engine->cpus));
	*vec_push(&base->wakers) = (struct pollfd){ .fd = engine->fd, .events = POLLIN | POLLPRI };
	*vec_push(&base->wakers) =
		(struct pollfd){ .fd = engine->file_watch ? engine->file_watch->mounts_fd : -1 };
	for (u32 number = 0; !error && number < engine->nr_cpus; number++) {
		*vec_push(&base->wakers) = (struct pollfd){ .fd = -1, .events = POLLIN };
		error = map_ring(engine, number);
	}
	return error;
}

static struct error *module_start(struct engine *base, byte_vec *batch)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);
	const struct target *target = &engine->options.target;
	struct module_recording started = {};
	size_t from = batch->count;
	struct error *error;

	if (options_take_samples(base->options))
		sideband_scan(&engine->sideband, target_is_command(target) ? target->command : 0,
			      batch);
	if (engine->options.command)
		interpreters_add_command(&engine->interpreters, *engine->options.command);
	interpreters_add_mapped(&engine->interpreters, batch, from);
	if (engine->file_watch)
		batch_add_info(batch, "files", "observed");
	if (engine->has_calls)
		batch_add_info(batch, "wait-objects", "observed");
	error = module_command(&engine->link, WPLAT_CMD_START, engine->fd, &started);
	base->began = started.began;
	return error;
}

static struct error *module_add_probes(struct engine *base, const struct probe_set *set)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);

	return module_probe(&engine->link, engine->fd, set);
}

static void module_drain(struct engine *base, byte_vec *batch)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);
	size_t from = batch->count;
	bool quiet;

	engine->batch = batch;
	engine->took_sideband = false;
	merge_drain(&engine->merge, clock_now(), engine);
	if (engine->took_sideband)
		interpreters_add_mapped(&engine->interpreters, batch, from);
	/* After the rings, whose records may be of a file system that has just been unmounted. */
	if (base->wakers.at[MOUNTS_WAKER].revents) {
		base->wakers.at[MOUNTS_WAKER] =
			(struct pollfd){ .fd = engine->file_watch->mounts_fd };
		file_watch_scan_own_mounts(engine->file_watch);
	}
	/* The first mapping after a lull wakes us. While more come, they are taken in batches. */
	quiet = !engine->took_sideband && options_take_samples(base->options) &&
		!engine->lacks_sideband;
	base->drain_interval = quiet ? QUIET_INTERVAL : ENGINE_DRAIN_INTERVAL;
	base->wakers.count = FIRST_SIDEBAND_WAKER + (quiet ? engine->nr_cpus : 0);
	/* A CPU that went offline dropped its dummy event. */
	for (u32 number = 0; number < engine->nr_cpus; number++) {
		if (!engine->cpus[number].came_online)
			continue;
		engine->cpus[number].came_online = false;
		engine->missed_mappings = options_take_samples(base->options);
		open_sideband(engine, number);
	}
}

/* The recorder takes a checkpoint's counts as the totals, so ours must be among them. */
static void add_own_losses(const struct module_engine *engine,
			   const struct wplat_record *checkpoint)
{
	u64 *losses = (u64 *)(checkpoint + 1);

	if (engine->file_watch)
		losses[WPLAT_LOSS_FILE] += engine->file_watch->nr_lost;
}

static struct error *module_checkpoint(struct engine *base, byte_vec *batch)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);
	size_t room = READ_BYTES + WPLAT_READ_MIN(engine->nr_cpus);
	size_t from = batch->count;
	bool done = false;

	if (engine->missed_mappings || engine->lacks_sideband)
		sideband_scan(&engine->sideband, 0, batch);
	engine->missed_mappings = false;
	sideband_sweep(&engine->sideband, batch);
	interpreters_add_mapped(&engine->interpreters, batch, from);
	inherited_rss_sweep(&engine->inherited_rss);
	while (!done) {
		byte_vec fresh = { vec_reserve(batch, room) + batch->count, 0, 0 };
		ssize_t got = read(engine->fd, fresh.at, room);

		if (got <= 0)
			return error_from_errno("cannot read the totals from the module");
		fresh.count = got;
		batch->count += got;
		batch_for_each(record, &fresh) {
			done = record->type == WPLAT_RECORD_CHECKPOINT;
			if (done)
				add_own_losses(engine, record);
		}
	}
	return NULL;
}

static struct error *module_stop(struct engine *base)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);

	return module_command(&engine->link, WPLAT_CMD_STOP, engine->fd, NULL);
}

static void module_deinit(struct engine *base)
{
	struct module_engine *engine = container_of(base, struct module_engine, base);

	for (u32 number = 0; number < engine->nr_cpus; number++) {
		if (engine->cpus[number].ring.control)
			munmap(engine->cpus[number].ring.control, ring_span(engine));
		perf_ring_deinit(&engine->cpus[number].sideband);
	}
	free(engine->cpus);
	file_watch_destroy(engine->file_watch);
	inherited_rss_deinit(&engine->inherited_rss);
	interpreters_deinit(&engine->interpreters);
	merge_deinit(&engine->merge);
	sideband_deinit(&engine->sideband);
	close_indirect(&engine->fd);
	module_link_deinit(&engine->link);
}

const struct engine_type module_engine = {
	.name = "module",
	.size = sizeof(struct module_engine),
	.init = module_init,
	.start = module_start,
	.probe = module_add_probes,
	.drain = module_drain,
	.checkpoint = module_checkpoint,
	.stop = module_stop,
	.deinit = module_deinit,
};
