// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/traces.h"
#include "util/text.h"

#define DECODED "decoded.data"

/* By perf's number for each. */
static const struct trace_kind {
	const char *title;
	const char *pmu;
	const char *itrace; /* NULL if perf makes no samples of it */
} kinds[] = {
	{ "a hardware trace", NULL, "i" },
	{ "an Intel PT trace", "intel_pt", "i100usg" },
	{ "an Intel BTS trace", "intel_bts", "b" },
	{ "a CoreSight ETM trace", "cs_etm", "i10000i" },
	{ "an Arm SPE trace", "arm_spe", "i1i" },
	{ "an s390 CPU-measurement trace", "cpum_sf", NULL },
	{ "a HiSilicon PCIe trace", "hisi_ptt", NULL },
	{ "a PowerPC dispatch trace", "vpa_dtl", NULL },
};

static const struct trace_kind *kind_of(const struct contents *contents)
{
	return &kinds[contents->trace_type < ARRAY_SIZE(kinds) ? contents->trace_type : 0];
}

const char *trace_title(const struct contents *contents)
{
	return kind_of(contents)->title;
}

char *trace_remedy(const struct perf_file *file, const struct contents *contents)
{
	auto_free char *name = text_join_quoted((char *[]){ (char *)file->name, NULL });
	const char *itrace = kind_of(contents)->itrace;

	if (perf_file_is_simpleperfs(file))
		return xformat(
			"perf inject cannot decode simpleperf's traces: use simpleperf inject, or record with -e cpu-cycles");
	if (!itrace)
		return xformat("read it with: perf report -D -i %s", name);
	return xformat(
		"where its programs are, run: perf inject --itrace=%s --strip -i %s -o " DECODED
		", and read " DECODED,
		itrace, name);
}

bool trace_is_event(const struct perf_file_event *event)
{
	for (size_t i = 1; i < ARRAY_SIZE(kinds); i++)
		if (!strncmp(event->name, kinds[i].pmu, strlen(kinds[i].pmu)))
			return true;
	return false;
}
