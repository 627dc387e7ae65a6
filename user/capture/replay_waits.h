/* SPDX-License-Identifier: GPL-2.0-only */
/* What can be told of a wait from switch records alone: whether the thread was asleep, and not why. */
#ifndef WPLAT_CAPTURE_REPLAY_WAITS_H
#define WPLAT_CAPTURE_REPLAY_WAITS_H

#include "capture/replay.h"

/* The thread's accounts have just been seated. With ->off_cpu, even a short wait gets a record. */
void replay_waits_end(const struct replay *replay, struct thread *thread, u64 time);

#endif
