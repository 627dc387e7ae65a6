// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <strings.h>

#include "capture/event/unit.h"

/* As in "cycles:u", "cpu/cpu-cycles/" or "cpu_clk_unhalted.thread". */
static bool names_cycles(const char *name)
{
	static const char *const names[] = { "cycles",	   "cpu-cycles", "cpu_cycles",
					     "ref-cycles", "bus-cycles", "cpu_clk_unhalted" };

	for (const char *at = name; *at; at += *at == '/') {
		size_t length = strcspn(at, "/:,.");

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			if (length == strlen(names[i]) && !strncasecmp(at, names[i], length))
				return true;
		at += strcspn(at, "/");
	}
	return false;
}

enum event_unit event_unit_of(u32 type, u64 config, const char *name)
{
	/* On a hybrid CPU, the upper half says which kind of core. */
	u32 generic = config;

	switch (type) {
	case PERF_TYPE_SOFTWARE:
		return config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK ?
			       UNIT_NANOSECONDS :
			       UNIT_EVENTS;
	case PERF_TYPE_HARDWARE:
		return generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_BUS_CYCLES ||
				       generic == PERF_COUNT_HW_REF_CPU_CYCLES ?
			       UNIT_CYCLES :
			       UNIT_EVENTS;
	case PERF_TYPE_TRACEPOINT:
	case PERF_TYPE_HW_CACHE:
	case PERF_TYPE_BREAKPOINT:
		return UNIT_EVENTS;
	default:
		return names_cycles(name) ? UNIT_CYCLES : UNIT_EVENTS;
	}
}
