/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that read a perf.data as branches or as accesses to memory, and their notes. */
#ifndef WPLAT_CMD_HARDWARE_VIEWS_H
#define WPLAT_CMD_HARDWARE_VIEWS_H

#include "cmd/input.h"

extern const struct option_spec hardware_options[];

/* Returns whether @key was one of those. */
bool hardware_take_option(struct input *input, const struct cmdline *line, int key);
/* Exits if another view has been chosen. */
void hardware_choose(struct input *input, const struct cmdline *line, enum hardware_view view);
/* As key_list_parse(), but it exits on failure. A key of branches or accesses chooses its view. */
void hardware_take_keys(struct input *input, const struct cmdline *line, struct key_list *keys,
			const char *text);
void hardware_add_default_keys(const struct input *input, struct key_list *keys);

/* Prints the contended cache lines of an open input. */
void hardware_report_cache_lines(struct input *input, double percent_limit, bool json);
/* Names the views that a plain report leaves out. */
void hardware_note_views(const struct input *input);

#endif
