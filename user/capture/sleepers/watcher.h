/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks at a target's sleeping threads from time to time, on a thread of its own. */
#ifndef WPLAT_CAPTURE_SLEEPERS_WATCHER_H
#define WPLAT_CAPTURE_SLEEPERS_WATCHER_H

#include "capture/base/batch.h"
#include "capture/base/options.h"

struct watcher;

/* Call it just before the engine starts. */
struct watcher *watcher_create(const struct capture_options *options);
/* Adds the threads that were there first, and begins to look. */
struct error *watcher_start(struct watcher *watcher, u64 began, byte_vec *batch);
/* These two go either side of a drain. The second merges in what had been seen by the first. */
void watcher_collect(struct watcher *watcher);
void watcher_merge(struct watcher *watcher, byte_vec *batch);
/* Asks for a last look. Go on collecting until it returns true, which may take it a moment. */
bool watcher_finish(struct watcher *watcher);
void watcher_destroy(struct watcher *watcher);

#endif
