/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up an engine's batches by scope, where there is no recording to write. */
#ifndef WPLAT_CAPTURE_SESSION_STAT_SINK_H
#define WPLAT_CAPTURE_SESSION_STAT_SINK_H

#include "capture/base/batch.h"
#include "capture/recorder/scope_names.h"
#include "store/totals.h"

struct stat_sink {
	struct cgroup_names cgroups;
	struct scope_names names;
	struct totals known;   /* each scope's name, and its elapsed time so far */
	struct totals pending; /* since they were last taken */
	struct map switches;   /* from an account to its thread << 32 and its switches so far */
	struct map exits;      /* from a thread to when it exited */
	u64 swept;
	u64 losses[NR_LOSS_CAUSES];
};

struct stat_sink *stat_sink_create(const struct target *target);
void stat_sink_destroy(struct stat_sink *sink);
/* Empties the batch. */
void stat_sink_add(struct stat_sink *sink, byte_vec *batch);
/* Hands over all since the last call, up to the latest checkpoint. */
void stat_sink_take(struct stat_sink *sink, struct totals *totals);

#endif
