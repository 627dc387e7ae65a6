/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up an engine's batches by scope, where there is no recording to write. */
#ifndef WPLAT_CAPTURE_METER_H
#define WPLAT_CAPTURE_METER_H

#include "capture/batch.h"
#include "capture/scope_names.h"
#include "store/totals.h"

struct meter {
	struct cgroup_names cgroups;
	struct scope_names names;
	struct totals known;   /* each scope's name, and its elapsed time so far */
	struct totals pending; /* since they were last taken */
	struct map switches;   /* from an account to its thread << 32 and its switches so far */
	struct map exits;      /* from a thread to when it exited */
	u64 swept;
	u64 losses[NR_LOSS_CAUSES];
};

struct meter *meter_create(const struct target *target);
void meter_destroy(struct meter *meter);
/* Empties the batch. */
void meter_add(struct meter *meter, byte_vec *batch);
/* Hands over all since the last call, up to the latest checkpoint. */
void meter_take(struct meter *meter, struct totals *totals);

#endif
