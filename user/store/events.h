/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording's sampled events. It is read through one of them at a time: see event_choice.h.
 * A recording of one clock declares none, and reads as if it had declared that one.
 */
#ifndef WPLAT_STORE_EVENTS_H
#define WPLAT_STORE_EVENTS_H

#include "store/recording.h"

#define FORMAT_MAX_EVENTS 4096
#define FORMAT_MAX_GROUP 64 /* events, with the leader */
#define FORMAT_MAX_EVENT_NAME 1024
#define EVENT_TIME_SHIFT 32 /* the time of one count is kept in fixed point */

/* Recordings hold these numbers. A reader takes any later one for UNIT_EVENTS. */
enum event_unit {
	UNIT_EVENTS,
	UNIT_NANOSECONDS,
	UNIT_CYCLES, /* they pass steadily while a thread runs, so they can stand for its time */
	NR_EVENT_UNITS
};

struct event_spec {
	const char *name;
	enum event_unit unit;
	/* It has no samples of its own: it is read at those of the last event that is no member. */
	bool is_member;
	u64 frequency; /* at most one of these two is set */
	u64 period;
};

struct sampled_event {
	struct event_spec spec;
	const char *name; /* that of the spec, but with "#2" after it if an earlier one has that */
	const char *plain_name; /* without the kind of core, on a hybrid CPU */
	u32 family;		/* the first event that differs at most in its kind of core */
	u32 leader;		/* itself, unless it is a member */
	u32 nr_members;
	double ns_per_count; /* or 0, if that was not given */
	u64 nr_samples;	     /* a member has those at which it had moved */
	u64 count;	     /* their sum, or 0 if the recording does not keep it */
	bool is_shown;
};

const char *event_unit_name(enum event_unit unit);
/* "cycles:u" for "cpu_core/cycles/u", or NULL if it names no kind of core. The caller frees it. */
char *event_name_without_core(const char *name);

struct writer;

/* Returns its id, counting from 0. Declare all before the first sample, within the limits above. */
u32 writer_event(struct writer *writer, const struct event_spec *spec);
/* For a file without ledgers. It replaces any that came before. */
void writer_event_time(struct writer *writer, u32 event, double ns_per_count);
/* @counts are the event's own and then its members'. Those that are missing are 0. */
void writer_event_sample(struct writer *writer, const struct sample *sample, u32 event,
			 const u64 *counts, u32 nr_counts);

bool recording_declares_events(const struct recording *rec);
/* At least 1. */
u32 recording_nr_events(const struct recording *rec);
const struct sampled_event *recording_event(const struct recording *rec, u32 id);

/* Those of every declared event, as they were written, but ->account is an index. */
typedef void event_sample_visitor(const struct sample *sample, u32 event, const u64 *counts,
				  u32 nr_counts, void *context);
void recording_for_each_event_sample(const struct recording *rec, event_sample_visitor *visit,
				     void *context);

#endif
