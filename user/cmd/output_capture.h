/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a command off the terminal while a view has it, and shows what it printed afterwards. */
#ifndef WPLAT_CMD_OUTPUT_CAPTURE_H
#define WPLAT_CMD_OUTPUT_CAPTURE_H

#include "cmd/invocation.h"

struct output_capture {
	int fd; /* what the command prints, or -1 */
	byte_vec kept;
	bool dropped; /* the earlier part */
};

/* As invocation_prepare(). Of the command's standard files, those that are terminals are replaced. */
struct error *output_capture_prepare(struct output_capture *capture, struct invocation *invocation);
/* Takes what has been printed, and keeps the end of it. */
void output_capture_drain(struct output_capture *capture);
/* Prints that, then passes on the rest until the command ends. It frees what was kept. */
void output_capture_release(struct output_capture *capture, struct invocation *invocation);

#endif
