/* SPDX-License-Identifier: GPL-2.0-only */
/* The container of a perf.data file: its events, its notes and its records. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_FILE_H
#define WPLAT_CAPTURE_IMPORT_PERF_FILE_H

#include "capture/perf/records.h"
#include "util/error.h"
#include "util/map.h"

struct perf_file_event {
	struct perf_event_attr attr;
	const char *name;
};

struct perf_file {
	const char *name;
	VEC(struct perf_file_event) events;
	struct map attr_of_id; /* index + 1 */
	struct cursor data;
	bool cut_short;

	/* From its notes. Each may be empty. */
	const char *host;
	const char *release;
	const char *machine;
	struct cursor tracing_data; /* the formats of its tracepoints, as trace-cmd lays them out */
	u32 nr_cpus;
	VEC(char *) command_line; /* perf's own, up to a NULL */
	struct interner paths;
	VEC(char *) build_ids; /* by path */
};

bool perf_file_has_magic(const void *bytes, size_t size);
/* Follow it with perf_file_deinit(), whether or not it succeeds. The bytes must outlive it. */
struct error *perf_file_init(struct perf_file *file, const void *bytes, size_t size,
			     const char *name);
void perf_file_deinit(struct perf_file *file);

/* Passes the kernel's records in the order of the file, and NULL at the end of each round. */
typedef void perf_file_visitor(const struct perf_event_header *record, void *context);
struct error *perf_file_for_each(struct perf_file *file, perf_file_visitor *visit, void *context);
/* The index of the record's event, or -1. */
int perf_file_event_of(const struct perf_file *file, const struct perf_event_header *record);
/* In hexadecimal, or "". */
const char *perf_file_build_id(struct perf_file *file, const char *path);

#endif
