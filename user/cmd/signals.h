/* SPDX-License-Identifier: GPL-2.0-only */
/* The signals that end a recording, taken through a descriptor. */
#ifndef WPLAT_CMD_SIGNALS_H
#define WPLAT_CMD_SIGNALS_H

#include "capture/session/child.h"

struct signals {
	int fd;
	sigset_t stops;	   /* those that end a recording */
	sigset_t original; /* the mask that the command must get */
	bool wants_copy;   /* SIGUSR2 has come; for the caller to clear */
};

/* Blocks them in this thread, and so in every thread made later. SIGUSR2 is one if @with_copies. */
struct error *signals_init(struct signals *signals, bool with_copies);
/* Reaps @child and passes it what it has missed. Returns whether one of them asks us to end. */
bool signals_take(struct signals *signals, struct child *child);
/* Returns the same. */
bool signals_wait_for(struct signals *signals, struct child *child);

#endif
