// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "capture/event/names.h"
#include "util/perf_abi.h"
#include "util/text.h"

#define MAX_TYPOS 2
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name

static const struct {
	const char *name;
	const char *alias;
	u32 type;
	u32 config;
} generic[] = {
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache-", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache-",
	[PERF_COUNT_HW_CACHE_LL] = "LLC-",	  [PERF_COUNT_HW_CACHE_DTLB] = "dTLB-",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB-",	  [PERF_COUNT_HW_CACHE_BPU] = "branch-",
	[PERF_COUNT_HW_CACHE_NODE] = "node-",
};

/* For each operation, its accesses and then its misses. */
static const char *const outcomes[][2] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch-misses" },
};

static bool set(struct event *event, u32 type, u64 config)
{
	event->type = type;
	*event->config = config;
	return true;
}

static bool from_cache_name(struct event *event, const char *name)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length) != 0)
			continue;
		for (size_t op = 0; op < ARRAY_SIZE(outcomes); op++)
			for (size_t result = 0; result < ARRAY_SIZE(*outcomes); result++)
				if (!strcasecmp(name + length, outcomes[op][result]))
					return set(event, PERF_TYPE_HW_CACHE,
						   cache | op << 8 | result << 16);
	}
	return false;
}

static bool from_raw_code(struct event *event, const char *name)
{
	const char *code = name + (!strncmp(name, "r0x", 3) ? 3 : *name == 'r');
	size_t digits = strspn(code, "0123456789abcdefABCDEF");

	return code != name && digits && digits <= 16 && !code[digits] &&
	       set(event, PERF_TYPE_RAW, strtoull(code, NULL, 16));
}

bool event_from_name(struct event *event, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
		if (!strcasecmp(name, generic[i].name) ||
		    (generic[i].alias && !strcasecmp(name, generic[i].alias)))
			return set(event, generic[i].type, generic[i].config);
	return from_cache_name(event, name) || from_raw_code(event, name);
}

char *event_generic_name(u32 type, u64 config)
{
	u8 cache = config, op = config >> 8, result = config >> 16;

	/* On a hybrid CPU, the upper half says which kind of core. */
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
		if (generic[i].type == type && generic[i].config == (u32)config)
			return xformat("%s", generic[i].name);
	if (type == PERF_TYPE_HW_CACHE && cache < ARRAY_SIZE(caches) && op < ARRAY_SIZE(outcomes) &&
	    result < ARRAY_SIZE(*outcomes))
		return xformat("%s%s", caches[cache], outcomes[op][result]);
	return NULL;
}

const char *event_name_near(const char *typed)
{
	for (size_t typos = 1; typos <= MAX_TYPOS; typos++)
		for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
			if (text_distance(generic[i].name, typed) == typos)
				return generic[i].name;
	return NULL;
}
