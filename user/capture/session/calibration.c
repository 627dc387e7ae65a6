// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "capture/session/calibration.h"
#include "capture/session/engine_choice.h"
#include "util/file.h"

#define NR_CALLS 200
#define RING_BYTES (256 << 10)
#define PATIENCE_MS 5000
#define KERNEL_SPAN NR_HIT_SORTS

#if defined(__x86_64__)
#define KERNEL_FUNCTION "__x64_sys_getppid"
#else
#define KERNEL_FUNCTION "__arm64_sys_getppid"
#endif

/* The code is in a file that no other process has. */
static int open_code(void)
{
	auto_close int fd = memfd_create("wplat-calibration", MFD_CLOEXEC);
	auto_free char *path = xformat("/proc/self/fd/%d", fd);

	if (fd < 0 || file_write_all(fd, hit_sorts_code, hit_sorts_offsets[NR_HIT_SORTS]) ||
	    ftruncate(fd, getpagesize()))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

__attribute__((noreturn, no_sanitize("undefined"))) static void make_calls(int code, int channel)
{
	void *function;
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	function = mmap(NULL, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, code, 0);
	for (int i = 0; function != MAP_FAILED && i < NR_CALLS; i++)
		((void (*)(void))function)();
	for (int i = 0; i < NR_CALLS; i++)
		getppid();
	_exit(EXIT_SUCCESS);
}

/* Each sort's span runs from its instruction to the next, so it is one hit and nothing else. */
static struct error *probe_code(struct engine *engine, int code)
{
	struct probe_set set = { .fd = code, .name = "wplat's own code" };
	struct error *error;

	for (int sort = 0; sort < NR_HIT_SORTS; sort++) {
		struct wplat_probe probe = { .offset = hit_sorts_offsets[sort],
					     .span = (sort + NR_HIT_SORTS - 1) % NR_HIT_SORTS,
					     .role = WPLAT_PROBE_END };

		*vec_push(&set.probes) = probe;
		probe.span = sort;
		probe.role = WPLAT_PROBE_BEGIN;
		*vec_push(&set.probes) = probe;
	}
	error = engine->type->probe(engine, &set);
	vec_deinit(&set.probes);
	return error;
}

static struct error *probe_kernel(struct engine *engine)
{
	struct wplat_probe probe = { .span = KERNEL_SPAN, .role = WPLAT_PROBE_CALL };

	return engine->type->probe(engine,
				   &(struct probe_set){ -1, KERNEL_FUNCTION, { &probe, 1, 1 } });
}

static bool names_kernel(const struct capture_options *options)
{
	vec_for_each(span, &options->spans)
		if (strstr(*span, "kernel:"))
			return true;
	return false;
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)left, *(const u64 *)right);
}

/* Frees them. */
static u32 median(u64_vec *times)
{
	u64 middle;

	vec_sort(times, compare_times);
	middle = times->count >= NR_CALLS / 2 ? times->at[times->count / 2] : 0;
	vec_deinit(times);
	return MIN(middle, NS_PER_S);
}

/* With @whole_turn, each is taken from the end of the one before. */
static u32 median_length(const byte_vec *batch, u32 kind, bool whole_turn)
{
	u64_vec lengths = {};
	u64 ended = 0;

	batch_for_each(record, batch) {
		const struct wplat_record_span *span = (const void *)record;

		if (record->type != WPLAT_RECORD_SPAN || span->span != kind || record->flags)
			continue;
		*vec_push(&lengths) = record->time - (whole_turn ? ended : span->began);
		ended = record->time;
	}
	return median(&lengths);
}

static u32 time_bare_call(void)
{
	u64_vec lengths = {};

	for (u64 began = clock_now(), ended; lengths.count < NR_CALLS; began = ended) {
		getppid();
		ended = clock_now();
		*vec_push(&lengths) = ended - began;
	}
	return median(&lengths);
}

static struct error *record_calls(struct calibration *calibration, int code, bool in_kernel,
				  int channel, byte_vec *batch)
{
	struct error *passed_over;
	struct error *error = engine_create(&calibration->options, &calibration->files,
					    &calibration->engine, &passed_over);
	struct engine *engine = calibration->engine;

	if (error)
		return error;
	/* The two need different rights, and either is of use alone. */
	error_destroy(probe_code(engine, code));
	error_destroy(in_kernel ? probe_kernel(engine) : NULL);
	error = engine->type->start(engine, batch);
	if (error)
		return error;
	if (send(channel, "", 1, MSG_NOSIGNAL) == 1)
		poll(&(struct pollfd){ .fd = channel, .events = POLLIN }, 1, PATIENCE_MS);
	error = engine->type->stop(engine);
	engine->type->drain(engine, batch);
	return error;
}

static void set_costs(struct span_costs *costs, const byte_vec *batch, u32 bare_ns)
{
	u32 turn_ns = median_length(batch, KERNEL_SPAN, true);

	for (int sort = 0; sort < NR_HIT_SORTS; sort++)
		costs->hit_ns[sort] = median_length(batch, sort, false);
	costs->kernel_ns[0] = median_length(batch, KERNEL_SPAN, false);
	costs->kernel_ns[1] = MAX((s64)turn_ns - costs->kernel_ns[0] - bare_ns, 1);
}

void calibration_run(struct calibration *calibration, struct engine *engine)
{
	struct capture_options *options = &calibration->options;
	auto_close int code = open_code();
	bool in_kernel = names_kernel(engine->options);
	u32 bare_ns = time_bare_call();
	byte_vec batch = {};
	int ends[2];
	pid_t child;

	if (code < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return;
	child = fork();
	if (!child) {
		close(ends[0]);
		make_calls(code, ends[1]);
	}
	close(ends[1]);
	*options = (struct capture_options){ .engine = engine->type->name,
					     .target.command = child,
					     .event = engine->options->event,
					     .ring_pages = RING_BYTES / getpagesize(),
					     .no_args = true,
					     .no_python = true };
	for (int kind = 0; kind <= KERNEL_SPAN; kind++)
		*vec_push(&options->spans) = "";
	file_table_init(&calibration->files, true);
	if (child > 0) {
		error_destroy(record_calls(calibration, code, in_kernel, ends[0], &batch));
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
	close(ends[0]);
	set_costs(&engine->costs, &batch, bare_ns);
	vec_deinit(&batch);
	/* While perf removes a probe, which is slow, it can set no other. So those stay to the end. */
	if (engine->type != &perf_engine)
		calibration_deinit(calibration);
}

void calibration_deinit(struct calibration *calibration)
{
	if (!calibration->options.engine)
		return;
	engine_destroy(calibration->engine);
	file_table_deinit(&calibration->files);
	vec_deinit(&calibration->options.spans);
	*calibration = (struct calibration){};
}
