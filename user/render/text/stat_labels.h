/* SPDX-License-Identifier: GPL-2.0-only */
/* What each of stat's outputs calls things. */
#ifndef WPLAT_RENDER_TEXT_STAT_LABELS_H
#define WPLAT_RENDER_TEXT_STAT_LABELS_H

#include "analysis/stat/statistics.h"

#define STAT_ALL_SCOPES "[all scopes]"
#define STAT_SCALED_BELOW 99.95 /* percent of the time; any more would be shown as 100.0 */

struct stat_label {
	const char *field; /* in JSON */
	const char *name;  /* with -x */
	const char *title;
	const char *column;
	enum stat_unit {
		UNIT_TIME,
		UNIT_COUNT,
		UNIT_RATIO,
		UNIT_FRACTION,
	} unit;
};

extern const struct stat_label stat_labels[NR_STATISTICS];
extern const char *const count_state_names[NR_COUNT_STATES];

#endif
