/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts that every table on a terminal shares. */
#ifndef WPLAT_RENDER_TEXT_COLUMNS_H
#define WPLAT_RENDER_TEXT_COLUMNS_H

#include "analysis/query/order.h"
#include "render/format/style.h"

/* "NAME: ", after a blank line unless it is the first scope. */
void columns_put_name(FILE *out, const struct recording *rec, const struct scope *scope,
		      bool first);
/* That, and "2.00 s elapsed": with --time, in the stretch. */
void columns_put_scope(FILE *out, const struct selection *selection, u32 place, bool first);
/* That, and the CPU time and parallelism. */
void columns_put_headline(FILE *out, const struct selection *selection, u32 place, bool first);
/* With a filter by spans, after a query: a line with their number and their three times. */
void columns_put_spans(FILE *out, const struct selection *selection, u32 place);
/* If the sampled event is no clock: what the columns mean then. */
void columns_explain_event(FILE *out, const struct recording *rec);
const char *columns_measure_titles(const struct recording *rec);
/* Fills the columns under those titles. */
void columns_put_measure(FILE *out, const struct recording *rec, const struct measure *measure);
/* A number, a signal's name, or "?". */
struct figure columns_status(u32 status);
/* The lines under a report's headline. The HTML page shows them too. */
void columns_put_caveats(FILE *out, const struct selection *selection, u32 place);

#endif
