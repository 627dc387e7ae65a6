/* SPDX-License-Identifier: GPL-2.0-only */
/* What can be told of a wait from switch records alone: whether the thread was asleep, and not why. */
#ifndef WPLAT_CAPTURE_REPLAY_WAITS_H
#define WPLAT_CAPTURE_REPLAY_WAITS_H

#include "capture/census.h"

/* The thread's accounts have just been seated. With @every, even a short wait gets a record. */
void replay_waits_end(struct thread *thread, u64 time, bool every, byte_vec *batch);

#endif
