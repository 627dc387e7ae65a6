/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to record. */
#ifndef WPLAT_CMD_TARGET_H
#define WPLAT_CMD_TARGET_H

#include "capture/base/options.h"
#include "cmd/cgroup_list.h"
#include "cmd/cmdline.h"

struct target_request {
	bool all;
	name_vec cgroups;
	const char *user;
	bool follows_command;
};

extern const struct option_spec target_options[];

/* Returns whether @key was one of ours. */
bool target_take_option(struct target_request *request, struct target *target, struct cmdline *line,
			int key);
/* Works out what the options mean together, and exits if they contradict each other. */
void target_settle(struct target_request *request, struct target *target, struct cmdline *line,
		   char **command);
/* Opens or makes the cgroups, and puts the held @child in its place. It may be 0. */
struct error *target_open(struct target_request *request, struct target *target, pid_t child,
			  bool quiet);
/* Whether the target is tasks alone, and they have all ended. */
bool target_has_ended(const struct target *target);
/* Undoes target_open(), which can then be called again. */
void target_close(struct target *target);
void target_deinit(struct target_request *request, struct target *target);

#endif
