/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of record that name spans, and what it says of their probes. */
#ifndef WPLAT_CMD_SPAN_OPTIONS_H
#define WPLAT_CMD_SPAN_OPTIONS_H

#include "capture/probes/prober.h"
#include "cmd/cmdline.h"

extern const struct option_spec span_options[];

struct span_request {
	bool no_off_cpu;
};

/* Returns whether @key was one of ours. */
bool span_options_take(struct span_request *request, struct capture_options *options,
		       struct cmdline *line, int key);
void span_options_settle(const struct span_request *request, struct capture_options *options,
			 struct cmdline *line);
/* Prints what @prober, which may be NULL, has had to say since the last call. */
void span_messages_show(struct prober *prober, bool quiet);
/* At the end. With no command to give the exit status, it fails if no span found a place. */
struct error *span_messages_finish(struct prober *prober, bool quiet, bool has_command);

#endif
