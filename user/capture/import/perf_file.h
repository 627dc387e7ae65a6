/* SPDX-License-Identifier: GPL-2.0-only */
/* The header of a perf.data file: its events, its features, and where its records are. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_FILE_H
#define WPLAT_CAPTURE_IMPORT_PERF_FILE_H

#include "capture/import/perf_format.h"
#include "capture/perf/records.h"
#include "util/error.h"
#include "util/map.h"

struct perf_file_event {
	struct perf_event_attr attr;
	char *name; /* never empty */
};

struct perf_file {
	const char *name;
	VEC(struct perf_file_event) events;
	struct map event_of_id; /* index + 1 */
	struct cursor data;
	bool cut_short;
	struct cursor features[NR_FEATURES]; /* ->at is NULL for one that it lacks */

	/* From the features. Each may be empty. */
	const char *host;
	const char *release;
	const char *machine;
	struct cursor tracing_data; /* see tracing_data.h */
	u32 nr_cpus;
	VEC(char *) command_line; /* perf's own, up to a NULL */
	struct interner paths;
	VEC(char *) build_ids; /* by path */
};

bool perf_file_has_magic(const void *bytes, size_t size);
/* Follow it with perf_file_deinit(), whether or not it succeeds. The bytes must outlive it. */
struct error *perf_file_init(struct perf_file *file, struct cursor bytes, const char *name);
void perf_file_deinit(struct perf_file *file);

/* A feature that is one string, or "". */
const char *perf_file_text(const struct perf_file *file, enum perf_feature feature);
/* In hexadecimal, or "". */
const char *perf_file_build_id(struct perf_file *file, const char *path);

enum decode_fault {
	DECODE_OK,
	DECODE_NO_EVENT,
	DECODE_TOO_SHORT,
	DECODE_BAD_TIME,
	NR_DECODE_FAULTS
};

/* Takes one of the kernel's records apart, and finds the index of its event. */
enum decode_fault perf_file_decode(const struct perf_file *file,
				   const struct perf_event_header *header,
				   struct perf_record *record, u32 *event);

static inline bool perf_file_has(const struct perf_file *file, enum perf_feature feature)
{
	return file->features[feature].at;
}

static inline bool perf_file_is_simpleperfs(const struct perf_file *file)
{
	return perf_file_has(file, FEATURE_SIMPLEPERF_INFO) ||
	       perf_file_has(file, FEATURE_SIMPLEPERF_FILES);
}

#endif
