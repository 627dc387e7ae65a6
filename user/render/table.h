/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts that every table on a terminal shares. */
#ifndef WPLAT_RENDER_TABLE_H
#define WPLAT_RENDER_TABLE_H

#include "analysis/measure.h"
#include "analysis/runs.h"
#include "render/style.h"

#define TABLE_MEASURE_TITLES "    Wall  Latency       CPU  Overhead  Parallelism"
#define TABLE_CPU_TITLES "     CPU  Overhead"
#define TABLE_RUNS_TITLES "     Start  Duration     Exit"

/* "NAME: ", after a blank line unless it is the first scope. */
void table_put_scope(FILE *out, const struct recording *rec, const struct scope *scope, bool first);
/* The scope's name, elapsed time, CPU time and parallelism. */
void table_put_headline(FILE *out, const struct recording *rec, const struct scope *scope,
			bool first);
/* If the sampled event is no clock: what the columns mean then. */
void table_explain_event(FILE *out, const struct recording *rec);
/* These fill the columns under the titles above. */
void table_put_measure(FILE *out, const struct recording *rec, const struct measure *measure);
void table_put_runs(FILE *out, const struct runs *runs);
/* A number, a signal's name, or "?". */
struct figure table_status(u32 status);

#endif
