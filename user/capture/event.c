// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "capture/event.h"

static const struct {
	const char *name;
	u32 type;
	u64 config;
} known[] = {
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
};

struct error *sampled_event_parse(struct sampled_event *event, const char *text)
{
	size_t length = strcspn(text, ":");
	const char *modifiers = text + length + !!text[length];

	if (modifiers[strspn(modifiers, "uk")])
		return error_remedy(error_create("the event '%s' has an unknown modifier", text),
				    "use :u for user mode alone, or :k for kernel mode");
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strlen(known[i].name) != length || strncmp(known[i].name, text, length) != 0)
			continue;
		*event = (struct sampled_event){
			.name = text,
			.type = known[i].type,
			.config = known[i].config,
			.exclude_user = *modifiers && !strchr(modifiers, 'u'),
			.exclude_kernel = *modifiers && !strchr(modifiers, 'k'),
		};
		return NULL;
	}
	return error_remedy(
		error_create("there is no event '%s'", text),
		"use cpu-clock, page-faults, cycles, instructions, cache-misses or branch-misses");
}

bool sampled_event_is_clock(const struct sampled_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CPU_CLOCK;
}
