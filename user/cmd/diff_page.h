/* SPDX-License-Identifier: GPL-2.0-only */
/* wplat diff --html: the page of the later recording, with the comparison. These exit on failure. */
#ifndef WPLAT_CMD_DIFF_PAGE_H
#define WPLAT_CMD_DIFF_PAGE_H

#include "analysis/diff/diff.h"
#include "cmd/diff_runs.h"

/* Call it before any recording is opened. */
void diff_page_prepare(const char *path, const struct filter *filter, const struct cmdline *line);
void diff_page_write(const char *path, const struct diff *diff, struct input inputs[NR_SIDES]);
/* The page is of the last run, which is opened again with the options of @model. */
void diff_page_write_runs(const char *path, const struct diff_runs *runs,
			  const struct input *model);

#endif
