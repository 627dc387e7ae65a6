// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/facts.h"

/* What a kernel keeps for itself changes from boot to boot. */
#define MEMORY_TOLERANCE 0.05

const struct fact facts[] = {
	{ "command", "command", FACT_TEXT, false },
	{ "folder", "folder", FACT_TEXT, false },
	{ "makeflags", "MAKEFLAGS", FACT_TEXT, false },
	{ "status", "exit status", FACT_TEXT, true },
	{ "recorder", "recorded with", FACT_TEXT, false },
	{ "date", "date", FACT_DATE, false },
	{ "host", "host", FACT_TEXT, true },
	{ "machine", "architecture", FACT_TEXT, true },
	{ "processor", "processor", FACT_TEXT, true },
	{ "cpus", "CPUs", FACT_NUMBER, true },
	{ "usable-cpus", "usable CPUs", FACT_FRACTION, true },
	{ "governor", "governor", FACT_TEXT, true },
	{ "memory", "memory", FACT_BYTES, true },
	{ "kernel", "kernel", FACT_TEXT, true },
	{ "wplat", "wplat", FACT_TEXT, false },
	{ "engine", "engine", FACT_TEXT, true },
	{ "event", "event", FACT_TEXT, true },
	{ "frequency", "rate (Hz)", FACT_NUMBER, true },
	{ "period", "period", FACT_NUMBER, true },
	{ "thin", "thinned above", FACT_NUMBER, false },
	{ "stacks", "stacks", FACT_TEXT, true },
	{ "off-cpu", "off-CPU waits", FACT_TEXT, true },
	{ "arguments", "arguments", FACT_TEXT, true },
	{ "split", "split by", FACT_TEXT, true },
	{ "unused", "not used", FACT_TEXT, false },
	{ "unused-header", "not shown", FACT_TEXT, false },
	{},
};

bool fact_values_skew(const struct fact *fact, const char *first, const char *second)
{
	u64 x = strtoull(first, NULL, 10), y = strtoull(second, NULL, 10);

	if (!fact->skews)
		return false;
	/* A rate is one of two facts, so there an absence is a difference. */
	if (!strcmp(fact->key, "period") || !strcmp(fact->key, "frequency"))
		return x != y;
	if (!*first || !*second)
		return false;
	if (fact->kind == FACT_BYTES)
		return ratio(MIN(x, y), MAX(x, y)) < 1 - MEMORY_TOLERANCE;
	return strcmp(first, second) != 0;
}

bool fact_skews(const struct fact *fact, const struct recording *a, const struct recording *b)
{
	return fact_values_skew(fact, recording_info(a, fact->key), recording_info(b, fact->key));
}

static int compare_objects(const void *left, const void *right, void *context)
{
	const struct recording *rec = context;
	const struct dso *a = &rec->dsos.at[*(const u32 *)left];
	const struct dso *b = &rec->dsos.at[*(const u32 *)right];

	return strcmp(recording_string(rec, a->path), recording_string(rec, b->path)) ?:
		       COMPARE(a->build_id, b->build_id);
}

void facts_list_objects(const struct recording *rec, u32_vec *dsos)
{
	struct map seen = {};

	for (u32 id = 1; id < rec->dsos.count; id++) {
		const struct dso *dso = &rec->dsos.at[id];
		u64 key = (u64)dso->path << 32 | dso->build_id;

		if (!map_get(&seen, key) &&
		    (dso->build_id || *recording_string(rec, dso->path) == '/'))
			*vec_push(dsos) = id;
		map_set(&seen, key, 1);
	}
	map_deinit(&seen);
	if (dsos->count)
		qsort_r(dsos->at, dsos->count, sizeof(u32), compare_objects, (void *)rec);
}

struct scaled_count facts_scale(const struct recording *rec, const struct count *count)
{
	return count_scale(count,
			   count->scope == COUNT_ALL_SCOPES || rec->scopes.at[count->scope].cpu_ns);
}
