// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/hardware_view.h"

struct error *hardware_view_refuse(enum hardware_view view, const char *name)
{
	static const struct {
		const char *lacked;
		const char *command;
	} views[] = {
		[VIEW_OF_BRANCHES] = { "branch records", "perf record -b" },
		[VIEW_OF_MEMORY] = { "samples of memory accesses", "perf mem record" },
		[VIEW_OF_CACHE_LINES] = { "samples that say where a load found its data",
					  "perf c2c record" },
	};

	return error_remedy(
		error_create("%s has no %s", name, views[view].lacked),
		"on a CPU that supports them, record with: %s --switch-events -- COMMAND, and give -i its perf.data",
		views[view].command);
}
