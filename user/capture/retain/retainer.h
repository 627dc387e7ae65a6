/* SPDX-License-Identifier: GPL-2.0-only */
/* The flight recorder: cuts a session into segments, pauses when it cannot write, and makes copies. */
#ifndef WPLAT_CAPTURE_RETAIN_RETAINER_H
#define WPLAT_CAPTURE_RETAIN_RETAINER_H

#include "capture/base/options.h"
#include "capture/recorder/segmenter.h"
#include "capture/retain/retention.h"
#include "capture/session/invoker.h"

struct retainer;

struct retainer_notice {
	struct error *text;
	bool warning;
};

typedef VEC(struct retainer_notice) retainer_notice_vec;

struct retainer_status {
	u64 held_ns;
	u64 held_bytes;
};

/* The target must be open. The arguments must outlive it. @owner may be NULL. */
struct error *retainer_create(const char *path, const struct retention *retention,
			      const struct capture_options *options, const struct invoker *owner,
			      struct retainer **result);
/* After the session that used it. */
void retainer_destroy(struct retainer *retainer);
struct segmenter *retainer_segmenter(struct retainer *retainer);
int retainer_folder_fd(const struct retainer *retainer);

/* These two are for the session's thread. The copy is made at the next checkpoint. */
void retainer_ask_for_copy(struct retainer *retainer);
/* What it has had to say since the last call, for the caller to free. */
retainer_notice_vec retainer_poll(struct retainer *retainer, struct retainer_status *status);
/* Once the session has finished: makes the copies that are still owed. */
void retainer_finish(struct retainer *retainer);

#endif
