/* SPDX-License-Identifier: GPL-2.0-only */
/* wplat diff --before ... --after ...: several recordings a side. */
#ifndef WPLAT_CMD_DIFF_RUNS_H
#define WPLAT_CMD_DIFF_RUNS_H

#include "analysis/diff/gate.h"
#include "cmd/input.h"

#define EXIT_SLOWER 3

struct diff_runs {
	typed_vec paths[NR_SIDES];
	struct run_set set;
	struct gate gate;
};

/* Takes the value of --before or --after, and the words after it, up to the next option. */
void diff_runs_take(struct diff_runs *runs, struct cmdline *line, enum side side);
/* Exits unless each side has recordings, and none of them twice. */
void diff_runs_check(const struct diff_runs *runs, const struct cmdline *line);
/*
 * Reads each recording in turn, with the options of @model, and computes the gate. Set the set's
 * keys and the gate's options first. It exits on failure.
 */
void diff_runs_compare(struct diff_runs *runs, const struct input *model);
/* Says which scopes have failed, and returns the exit status. */
int diff_runs_judge(const struct diff_runs *runs);
void diff_runs_deinit(struct diff_runs *runs);

/* Opens a recording for either form of diff, and exits unless it can be compared. */
void diff_open_input(struct input *input, bool has_limit);

#endif
