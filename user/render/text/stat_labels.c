// SPDX-License-Identifier: GPL-2.0-only
#include "render/text/stat_labels.h"

const struct stat_label stat_labels[NR_STATISTICS] = {
	[STAT_ELAPSED] = { "elapsed_ns", "elapsed", "elapsed", "Elapsed", UNIT_TIME },
	[STAT_CPU] = { "cpu_ns", "cpu", "CPU time", "CPU", UNIT_TIME },
	[STAT_IDLE] = { "idle_ns", "idle", "idle", "Idle", UNIT_TIME },
	[STAT_PARALLELISM] = { "parallelism", "parallelism", "average parallelism", "Parallelism",
			       UNIT_RATIO },
	[STAT_SERIAL] = { "serial_fraction", "serial-fraction", "serial fraction", "Serial",
			  UNIT_FRACTION },
	[STAT_SWITCHES] = { "context_switches", "switches", "context switches", "Switches",
			    UNIT_COUNT },
};

const char *const count_state_names[NR_COUNT_STATES] = {
	[COUNT_VALID] = "counted",
	[COUNT_NOT_COUNTED] = "not counted",
	[COUNT_NOT_SUPPORTED] = "not supported",
	[COUNT_NOT_PERMITTED] = "not permitted",
};
