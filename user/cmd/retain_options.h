/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of record that make it a flight recorder, and what it then has to say. */
#ifndef WPLAT_CMD_RETAIN_OPTIONS_H
#define WPLAT_CMD_RETAIN_OPTIONS_H

#include "capture/retain/retainer.h"
#include "cmd/cmdline.h"

extern const struct option_spec retain_options[];

struct retain_request {
	struct retention retention;
	const char *needs_retain; /* the name of an option that was given, and does; or NULL */
	bool has_save_after;
};

/* Returns whether @key was one of ours. */
bool retain_options_take(struct retain_request *request, struct cmdline *line, int key);
/* Sets options->in_intervals if there is a bound. @folder is what -o gave, or NULL. */
void retain_options_settle(struct retain_request *request, struct capture_options *options,
			   struct cmdline *line, const char *folder);
/* Prints what @retainer has had to say since the last call. */
struct retainer_status retain_messages_show(struct retainer *retainer, bool quiet);

#endif
