// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/traces.h"
#include "capture/import/unused.h"
#include "store/events.h"
#include "util/perf_abi.h"

#define MAX_EVENTS_NAMED 3
#define USED ""

static const char *const omissions[NR_OMISSIONS] = {
	[OMITTED_IDLE] = "of the idle task",
	[OMITTED_RELEASED] = "of threads that had ended and lost their ids",
	[OMITTED_NO_THREAD] = "with no thread id",
	[OMITTED_OFF_CPU] = "of perf's --off-cpu",
};

static const char *const faults[NR_DECODE_FAULTS] = {
	[DECODE_NO_EVENT] = "of an event that it does not describe",
	[DECODE_TOO_SHORT] = "with too few bytes for the fields",
	[DECODE_BAD_TIME] = "with an impossible time",
};

static const struct {
	u64 bits;
	const char *title;
} fields[] = {
	{ PERF_SAMPLE_BRANCH_STACK, "branch stacks" },
	{ PERF_SAMPLE_ADDR, "data addresses" },
	{ PERF_SAMPLE_PHYS_ADDR, "physical addresses" },
	{ PERF_SAMPLE_DATA_SRC, "data sources" },
	{ PERF_SAMPLE_WEIGHT_TYPE, "weights" },
	{ PERF_SAMPLE_RAW, "raw fields" },
	{ PERF_SAMPLE_TRANSACTION, "transaction flags" },
	{ PERF_SAMPLE_REGS_INTR, "registers at the interrupt" },
	{ PERF_SAMPLE_REGS_USER, "user registers" },
	{ PERF_SAMPLE_STACK_USER, "copied stacks (of another architecture)" },
	{ PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE, "page sizes" },
	{ PERF_SAMPLE_AUX, "pieces of hardware trace" },
};

/* Those that only say how the file is laid out, or repeat what others say, count as used. */
static const char *const records[NR_RECORD_TYPES] = {
	[PERF_RECORD_MMAP... PERF_RECORD_FORK] = USED,
	[PERF_RECORD_READ] = "each thread's final counts",
	[PERF_RECORD_SAMPLE... PERF_RECORD_SWITCH_CPU_WIDE] = USED,
	[PERF_RECORD_NAMESPACES] = "namespaces",
	[PERF_RECORD_KSYMBOL] = USED,
	[PERF_RECORD_BPF_EVENT] = "loads of BPF programs",
	[PERF_RECORD_CGROUP] = USED,
	[PERF_RECORD_TEXT_POKE] = "changes to the kernel's code",
	[KERNEL_AUX_HARDWARE_ID... KERNEL_DEFERRED_CALLCHAIN] = USED,
	[TOOL_ATTR... TOOL_TRACE] = USED,
	[TOOL_TRACE_ERROR] = "errors from decoding a trace",
	[TOOL_THREAD_MAP... TOOL_STAT_CONFIG] = USED,
	[TOOL_STAT] = "counts from perf stat",
	[TOOL_STAT_ROUND... TOOL_COMPRESSED_PADDED] = USED,
	[TOOL_BPF_METADATA] = "metadata of BPF programs",
	[TOOL_SCHEDSTAT_CPU] = "the scheduler's statistics",
	[TOOL_SCHEDSTAT_DOMAIN] = USED,
};

static const char *const features[NR_FEATURES] = {
	[0 ... FEATURE_RELEASE] = USED,
	[FEATURE_VERSION] = "perf's version",
	[FEATURE_MACHINE... FEATURE_PROCESSOR] = USED,
	[FEATURE_CPU_ID] = "CPU id",
	[FEATURE_MEMORY... FEATURE_EVENTS] = USED,
	[FEATURE_CPU_TOPOLOGY] = "CPU topology",
	[FEATURE_NUMA_TOPOLOGY] = "NUMA topology",
	[FEATURE_BRANCH_STACK] = USED,
	[FEATURE_PMU_MAPPINGS] = "PMUs",
	[FEATURE_GROUPS... FEATURE_STAT] = USED,
	[FEATURE_CACHES] = "caches",
	[FEATURE_SAMPLE_TIME] = USED,
	[FEATURE_MEMORY_TOPOLOGY] = "memory topology",
	[FEATURE_CLOCK_RESOLUTION] = "the clock's resolution",
	[FEATURE_FOLDER] = USED,
	[FEATURE_BPF_PROGRAMS] = "BPF programs",
	[FEATURE_BPF_TYPES] = "BPF types",
	[FEATURE_COMPRESSED] = USED,
	[FEATURE_CPU_PMU_CAPS] = "the CPU's PMU capabilities",
	[FEATURE_CLOCK_DATA] = USED,
	[FEATURE_HYBRID_TOPOLOGY] = "kinds of core",
	[FEATURE_PMU_CAPS] = "PMU capabilities",
	[FEATURE_CPU_DOMAINS] = "scheduling domains",
	[FEATURE_ELF_MACHINE] = USED,
	[FEATURE_CACHE_LINE] = "cache line size",
	[FEATURE_SIMPLEPERF_FILES] = USED,
	[FEATURE_SIMPLEPERF_INFO] = "simpleperf's description of the device",
	[FEATURE_SIMPLEPERF_FILES2] = USED,
};

PRINTF_LIKE(3) static void add(char **list, const char *separator, const char *format, ...)
{
	auto_free char *before = *list, *item = NULL;
	va_list args;

	va_start(args, format);
	item = xformat_list(format, args);
	va_end(args);
	*list = xformat("%s%s%s", before ?: "", before ? separator : "", item);
}

static void add_count(char **list, u64 count, const char *noun, const char *rest)
{
	if (count && rest)
		add(list, "; ", "%llu %s%s %s", count, noun, count == 1 ? "" : "s", rest);
}

char *unused_list_samples(const struct contents *contents)
{
	char *list = NULL;

	for (int omission = 0; omission < NR_OMISSIONS; omission++)
		add_count(&list, contents->nr_omitted[omission], "sample", omissions[omission]);
	for (int fault = 0; fault < NR_DECODE_FAULTS; fault++)
		add_count(&list, contents->nr_faults[fault], "record", faults[fault]);
	return list;
}

static u64 fields_used(const struct perf_event_attr *attr, bool unwinds)
{
	u64 used = attr_has_lbr_stacks(attr) ? PERF_SAMPLE_BRANCH_STACK : 0;

	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		used |= PERF_SAMPLE_REGS_USER | (unwinds ? PERF_SAMPLE_STACK_USER : 0);
	return used;
}

/* The events that have these fields unused, or NULL. The caller frees it. */
static char *events_with(const struct perf_file *file, const u64 *unused, u64 bits)
{
	char *names = NULL;
	size_t count = 0;

	for (u32 i = 0; i < file->events.count; i++)
		if (unused[i] & bits && count++ < MAX_EVENTS_NAMED)
			add(&names, ", ", "%s", file->events.at[i].name);
	if (count > MAX_EVENTS_NAMED)
		add(&names, " and ", "%zu more", count - MAX_EVENTS_NAMED);
	return names;
}

/* Fields that the same events have are named together. */
static void add_fields(char **list, const struct perf_file *file, const u64 *unused)
{
	char *names[ARRAY_SIZE(fields)];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		names[i] = events_with(file, unused, fields[i].bits);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		auto_free char *events = names[i], *titles = xformat("%s", fields[i].title);

		if (!events)
			continue;
		for (size_t later = i + 1; later < ARRAY_SIZE(fields); later++) {
			if (!names[later] || strcmp(names[later], events) != 0)
				continue;
			add(&titles, ", ", "%s", fields[later].title);
			free(names[later]);
			names[later] = NULL;
		}
		add(list, "; ", "the %s of %s", titles, events);
	}
}

static void add_records(char **list, const struct perf_file *file, const struct contents *contents)
{
	u64 nr_unknown = 0;

	for (int type = 0; type < NR_RECORD_TYPES; type++)
		if (!records[type])
			nr_unknown += contents->nr_records[type];
		else if (*records[type] && contents->nr_records[type])
			add(list, "; ", "%s", records[type]);
	add_count(list, nr_unknown, "record", "of an unknown type");
	add_count(list, contents->nr_simpleperf_records, "record", "of simpleperf's own");
	if (perf_file_has(file, FEATURE_SIMPLEPERF_FILES) ||
	    perf_file_has(file, FEATURE_SIMPLEPERF_FILES2))
		add(list, "; ", "simpleperf's tables of symbols");
	if (contents->has_long_group)
		add(list, "; ", "a group's counters after its first %d", FORMAT_MAX_GROUP);
	if (contents->lost_by_filter)
		add(list, "; ", "a count of %llu samples that its filter dropped",
		    contents->lost_by_filter);
	if (contents->end == STREAM_DAMAGED)
		add_count(list, contents->unread_bytes, "byte", "from a damaged record on");
}

char *unused_list_data(const struct perf_file *file, const struct contents *contents,
		       const struct sample_readers *readers, bool unwinds)
{
	auto_free u64 *unused = xcalloc_array(file->events.count, sizeof(*unused));
	char *list = unused_list_samples(contents);

	for (u32 i = 0; i < file->events.count; i++)
		unused[i] = contents->events.at[i].fields &
			    ~fields_used(&file->events.at[i].attr, unwinds) &
			    ~sample_readers_fields_used(readers, i);
	add_fields(&list, file, unused);
	if (unwinds)
		add_count(&list, contents->nr_narrow_stacks, "copied stack", "of 32-bit code");
	add_records(&list, file, contents);
	if (contents->trace_bytes) {
		auto_free char *remedy = trace_remedy(file, contents);

		add(&list, "; ", "%s (%s)", trace_title(contents), remedy);
	}
	return list;
}

char *unused_list_header(const struct perf_file *file)
{
	char *list = NULL;

	for (int feature = 0; feature < NR_FEATURES; feature++) {
		/* perf ends a pipe's features with an empty one, whose number rises by release. */
		if (file->features[feature].left <= sizeof(u32) && feature != FEATURE_CACHE_LINE)
			continue;
		if (!features[feature])
			add(&list, ", ", "section %d", feature);
		else if (*features[feature] && file->features[feature].left)
			add(&list, ", ", "%s", features[feature]);
	}
	return list;
}
