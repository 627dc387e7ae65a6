/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cuts a session into intervals. Each is a whole recording of its own, in memory, so that all that
 * reads recordings can read it and nothing piles up.
 */
#ifndef WPLAT_CAPTURE_SESSION_ROTATOR_H
#define WPLAT_CAPTURE_SESSION_ROTATOR_H

#include "capture/session/session.h"
#include "store/recording.h"

struct rotator {
	int fd; /* of the interval that is under way */
	/* Of the interval before, from the rotation until it is taken. */
	int previous_fd;
	struct writer *previous_writer;
	u64 nr_rotations;
};

struct interval {
	void *bytes;
	size_t size;
	struct recording rec;
};

/* Start a session on ->fd next. Follow it with rotator_deinit(), after session_deinit(). */
struct error *rotator_init(struct rotator *rotator);
void rotator_deinit(struct rotator *rotator);

/* Whether the previous interval is still to be taken. There can be no rotation meanwhile. */
static inline bool rotator_is_busy(const struct rotator *rotator)
{
	return rotator->previous_writer;
}

/* Makes the session's next step take a checkpoint. Call rotator_rotate() right after that step. */
void rotator_prepare(struct session *session);
struct error *rotator_rotate(struct rotator *rotator, struct session *session);
/* Whether the recorder has got as far as the rotation. */
bool rotator_is_ready(const struct rotator *rotator, const struct session *session);
/* The previous interval or, if none is waiting, the last one of a finished session. */
struct error *rotator_take(struct rotator *rotator, struct interval *interval);
void interval_deinit(struct interval *interval);

#endif
