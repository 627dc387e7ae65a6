/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shows a recording through one of its events, or through one event on every kind of core. The
 * samples, the accounts' totals, the weights and the infos about sampling become that event's. A
 * count takes the place of the CPU weight, with WEIGHTS_CPU, so no time is derived from it.
 */
#ifndef WPLAT_STORE_EVENT_CHOICE_H
#define WPLAT_STORE_EVENT_CHOICE_H

#include "store/events.h"

#define MAX_COUNTERS 8 /* of a group, that are added up side by side */

/* Without a name, the first event that suits is chosen, or else the first that has samples. */
enum event_want {
	WANT_ANY,
	WANT_COUNT,	    /* and cycles are shown as a count */
	WANT_SAMPLED_TIME,  /* but a count stays one */
	WANT_TIME,	    /* the threads' times: a count then gives no samples */
	WANT_ANY_WITH_TIME, /* a count comes by account only, beside a ledger's times */
};

/* @name may be NULL. It can be called again, but never while a selection is open. */
struct error *recording_choose_event(struct recording *rec, const char *name, enum event_want want);

/* Whether its samples can share out time. */
bool recording_event_is_timed(const struct recording *rec, const struct sampled_event *event);
/* Whether WANT_TIME has found only a count, so that no event is shown. */
bool recording_hides_samples(const struct recording *rec);
/* As they are in the file, whichever event is chosen. */
enum recording_weights recording_stored_weights(const struct recording *rec);

/* What is read at each sample, if the chosen event leads a group. The leader is the first. */
struct group_counter {
	const char *name;
	enum event_unit unit;
};

u32 recording_nr_counters(const struct recording *rec);
const struct group_counter *recording_counter(const struct recording *rec, u32 index);

/* What an account's samples counted. */
struct account_counts {
	u64 nr_samples;
	u64 events;
	u64 counters[MAX_COUNTERS];
};

/* One for each account, if WANT_ANY_WITH_TIME has found a count; otherwise NULL. */
const struct account_counts *recording_account_counts(const struct recording *rec);

/* As recording_for_each_sample(), with the MAX_COUNTERS deltas. For a declared event only. */
typedef void counters_visitor(const struct sample *sample, const u64 *counters, void *context);
void recording_for_each_with_counters(const struct recording *rec, counters_visitor *visit,
				      void *context);

#endif
