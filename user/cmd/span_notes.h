/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader of spans should know about them, on standard error. */
#ifndef WPLAT_CMD_SPAN_NOTES_H
#define WPLAT_CMD_SPAN_NOTES_H

#include "analysis/spans/report.h"

void span_notes_print(const struct span_report *report);
/* For a view that cannot have the spans that --span-over only counted. */
void span_notes_on_counted(const struct selection *selection);
void span_notes_on_trace(struct selection *selection);
/* If the probes took so much time that they distort the program. */
void span_notes_on_distortion(const struct selection *selection);

#endif
