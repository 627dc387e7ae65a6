/* SPDX-License-Identifier: GPL-2.0-only */
/* The readers of what some samples carry besides a stack: branches, addresses or raw fields. */
#ifndef WPLAT_CAPTURE_IMPORT_SAMPLE_READERS_H
#define WPLAT_CAPTURE_IMPORT_SAMPLE_READERS_H

#include "capture/import/contents.h"
#include "capture/perf/feed.h"
#include "store/writer.h"

#define MAX_SAMPLE_READERS 4

struct import_context {
	const struct import_request *request;
	const struct perf_file *file;
	const struct contents *contents;
	struct perf_feed *feed; /* its tracker has the batch that goes to the recorder */
	struct writer *writer;
	bool of_threads; /* the samples are only of a command, or of chosen threads */
	/* A reader that tells the feed of switches sets these when it is created. */
	bool has_switches;
	bool cpu_wide;
	u64 began; /* if nothing is known of the threads before some time: that time */
	/* One that declares events and feeds samples in the place of the file's sets this. */
	bool has_own_events;
	struct error *error; /* one that cannot give what was requested sets this */
};

/* @event is an index into the file's events. All but create() and destroy() may be NULL. */
struct sample_reader {
	/* Returns its state, or NULL if the file has nothing for it. The context outlives it. */
	void *(*create)(struct import_context *context);
	/* The PERF_SAMPLE_* fields of this event that it uses, which no note then calls unused. */
	u64 (*fields_used)(const void *state, u32 event);
	/*
	 * Each of the kernel's records comes in time order, before and after the feed takes it.
	 * Returning true keeps it from the feed.
	 */
	bool (*before)(void *state, u32 event, const struct perf_record *record);
	void (*after)(void *state, u32 event, const struct perf_record *record);
	/* After the last record, and before the totals are written. */
	void (*finish)(void *state);
	void (*destroy)(void *state);
};

struct sample_readers {
	struct active_reader {
		const struct sample_reader *reader;
		void *state;
	} at[MAX_SAMPLE_READERS];
	size_t count;
};

void sample_readers_init(struct sample_readers *readers, struct import_context *context);
void sample_readers_deinit(struct sample_readers *readers);
u64 sample_readers_fields_used(const struct sample_readers *readers, u32 event);
bool sample_readers_before(struct sample_readers *readers, u32 event,
			   const struct perf_record *record);
void sample_readers_after(struct sample_readers *readers, u32 event,
			  const struct perf_record *record);
void sample_readers_finish(struct sample_readers *readers);

#endif
