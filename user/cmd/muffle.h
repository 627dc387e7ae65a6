/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a command off the terminal while a view has it, and shows what it printed afterwards. */
#ifndef WPLAT_CMD_MUFFLE_H
#define WPLAT_CMD_MUFFLE_H

#include "cmd/job.h"

struct muffle {
	int fd; /* what the command prints, or -1 */
	byte_vec kept;
	bool dropped; /* the earlier part */
};

/* As job_prepare(). Of the command's standard files, those that are terminals are replaced. */
struct error *muffle_prepare(struct muffle *muffle, struct job *job);
/* Takes what has been printed, and keeps the end of it. */
void muffle_drain(struct muffle *muffle);
/* Prints that, then passes on the rest until the command ends. It frees the muffle. */
void muffle_release(struct muffle *muffle, struct job *job);

#endif
