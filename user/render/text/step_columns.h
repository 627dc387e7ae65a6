/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures of a report by step. A column is there only if some row has a value in it. */
#ifndef WPLAT_RENDER_TEXT_STEP_COLUMNS_H
#define WPLAT_RENDER_TEXT_STEP_COLUMNS_H

#include <stdio.h>

#include "analysis/profile/profile.h"

enum step_column {
	STEP_COLUMN_WALL,
	STEP_COLUMN_IDLE,
	STEP_COLUMN_LATENCY,
	STEP_COLUMN_CPU,
	STEP_COLUMN_OVERHEAD,
	STEP_COLUMN_PARALLELISM,
	STEP_COLUMN_START,
	STEP_COLUMN_DURATION,
	STEP_COLUMN_SLACK,
	STEP_COLUMN_RSS,
	NR_STEP_COLUMNS
};

struct step_columns {
	const struct recording *rec;
	bool with_runs;
	int widths[NR_STEP_COLUMNS]; /* with the space before each; 0 for one that is left out */
};

/* @with_runs is for a table whose only key is the step. */
void step_columns_init(struct step_columns *columns, const struct recording *rec,
		       const struct scope_profile *scope, bool with_runs);
void step_columns_put_titles(FILE *out, const struct step_columns *columns);
void step_columns_put_row(FILE *out, const struct step_columns *columns, const struct row *row);
/* For the idle time that no row has. */
void step_columns_put_idle(FILE *out, const struct step_columns *columns,
			   const struct measure *idle);

#endif
