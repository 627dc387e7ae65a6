/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cuts a session into intervals. Each is a whole recording of its own, in memory, so that all that
 * reads recordings can read it and nothing piles up.
 */
#ifndef WPLAT_CAPTURE_REEL_H
#define WPLAT_CAPTURE_REEL_H

#include "capture/session.h"
#include "store/recording.h"

struct reel {
	int fd; /* of the interval that is under way */
	/* Of the one before, from its cut until it is taken. */
	int cut_fd;
	struct writer *cut_writer;
	u64 nr_cuts;
};

struct interval {
	void *bytes;
	size_t size;
	struct recording rec;
};

/* Start a session on ->fd next. Follow it with reel_deinit(), after session_deinit(). */
struct error *reel_init(struct reel *reel);
void reel_deinit(struct reel *reel);

/* Whether the latest cut is still to be taken. There can be no other meanwhile. */
static inline bool reel_is_busy(const struct reel *reel)
{
	return reel->cut_writer;
}

/* Makes the session's next step take a checkpoint. Call reel_cut() right after that step. */
void reel_prepare(struct session *session);
struct error *reel_cut(struct reel *reel, struct session *session);
/* Whether the recorder has got as far as the cut. */
bool reel_is_ready(const struct reel *reel, const struct session *session);
/* The interval before the cut; if there is no cut, the last one of a finished session. */
struct error *reel_take(struct reel *reel, struct interval *interval);
void interval_deinit(struct interval *interval);

#endif
