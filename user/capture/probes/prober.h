/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the spans that the user named into probes, and gives those to the engine. */
#ifndef WPLAT_CAPTURE_PROBES_PROBER_H
#define WPLAT_CAPTURE_PROBES_PROBER_H

#include "capture/base/engine.h"
#include "util/error.h"

struct prober;

/* Something to tell the user. */
struct probe_message {
	struct error *text;
	bool warning;
};

typedef VEC(struct probe_message) probe_message_vec;

/*
 * Places all that can be found before the start. @held is the command's process, which has not yet
 * run it, or 0. Follow it with prober_destroy(), whether or not it succeeds.
 */
struct error *prober_create(struct engine *engine, u32 held, struct prober **created);
/* These do nothing if @prober is NULL. The engine must be destroyed first. */
void prober_destroy(struct prober *prober);
/* Follows a drain into @batch, and probes the files that were mapped meanwhile. */
void prober_step(struct prober *prober, const byte_vec *batch, bool stopped);
/* Whether the recording must end, because a probed file is being written over. */
bool prober_must_stop(struct prober *prober);
/* Whether a point still waits for its file, so that each moment before the next drain counts. */
bool prober_is_waiting(const struct prober *prober);
/* Adds the messages about spans that never fired. Returns false if none even found a place. */
bool prober_finish(struct prober *prober);
/* The caller owns them. */
probe_message_vec prober_take_messages(struct prober *prober);

#endif
