/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface that both engines implement. */
#ifndef WPLAT_CAPTURE_BASE_ENGINE_H
#define WPLAT_CAPTURE_BASE_ENGINE_H

#include <poll.h>

#include "capture/base/batch.h"
#include "capture/base/options.h"
#include "capture/base/span_costs.h"

/* Short, so that a program's file is opened before a build can delete it. */
#define ENGINE_DRAIN_INTERVAL (10 * NS_PER_MS)

struct engine {
	const struct engine_type *type;
	const struct capture_options *options;
	struct file_table *files;
	/* When one is ready, drain. POLLPRI asks for a checkpoint too. Entry 0 is the caller's. */
	VEC(struct pollfd) wakers;
	u64 drain_interval; /* nanoseconds until the next drain, if none is */
	u64 began;
	struct span_costs costs; /* for its user to keep */
	u64 foreign_hits;	 /* of its probes, by processes outside the target */
	struct error *caveat;	 /* something that works less well than it could, or NULL */
};

/* The probes in one file, or on one function of the kernel. */
struct probe_set {
	int fd;		  /* the file, or -1 */
	const char *name; /* its path, for messages; or the kernel's function */
	VEC(struct wplat_probe) probes;
};

struct engine_type {
	const char *name;
	size_t size; /* of a struct that starts with struct engine */
	/* Does all that can be refused. Nothing is recorded yet. */
	struct error *(*init)(struct engine *engine);
	struct error *(*start)(struct engine *engine, byte_vec *batch);
	/* At any time from init until stop. The set stays the caller's. */
	struct error *(*probe)(struct engine *engine, const struct probe_set *set);
	/*
	 * For an engine that reads no Python itself: has that thread's samples bring its registers and
	 * stack, or returns false. It may be asked again and again.
	 */
	bool (*copy_stacks)(struct engine *engine, u32 pid, u32 tid);
	void (*drain)(struct engine *engine, byte_vec *batch);
	/* Adds balanced totals, up to a CHECKPOINT record. It follows a drain. */
	struct error *(*checkpoint)(struct engine *engine, byte_vec *batch);
	/* The next checkpoint is the final one. */
	struct error *(*stop)(struct engine *engine);
	/* Follows init, whether or not that succeeded. */
	void (*deinit)(struct engine *engine);
};

extern const struct engine_type module_engine, perf_engine;

#endif
