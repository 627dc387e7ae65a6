/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The places where a recording that was joined from a folder does not follow the wall clock. Time
 * that nobody recorded is left out of its clock, so every ledger balances across such a place.
 */
#ifndef WPLAT_STORE_BREAKS_H
#define WPLAT_STORE_BREAKS_H

#include "store/recording.h"
#include "store/writer.h"

/* Recordings hold these numbers. A reader takes any later one for BREAK_MISSING. */
enum break_cause {
	BREAK_START, /* this and the next are the ends of the folder, of which a part was read */
	BREAK_END,
	BREAK_CLOCK,   /* the wall clock was set, or the machine was suspended */
	BREAK_MISSING, /* this and the rest are gaps in the recording */
	BREAK_RESTART,
	BREAK_REBOOT,
	BREAK_DAMAGE,
	NR_BREAK_CAUSES
};

struct break_info {
	const char *name;
	const char *what; /* a clause */
};

extern const struct break_info break_infos[NR_BREAK_CAUSES];

/* They must come in the order of time. */
void writer_break(struct writer *writer, const struct time_break *at);
/* Writes the infos that say that the wall clock read @date at @time; none if @date is 0. */
void writer_dates(struct writer *writer, u64 time, u64 date);
void writer_idle_period(struct writer *writer, const struct idle_period *period);

/* When the recording began, since 1970, or 0. An older one has only whole seconds. */
u64 recording_start_date(const struct recording *rec);
/* What the wall clock read at @time, in nanoseconds since 1970; or 0 if that is unknown. */
u64 recording_date_at(const struct recording *rec, u64 time);
/* The time of the first gap in the recording after @time, or ~0. */
u64 recording_next_gap(const struct recording *rec, u64 time);
/* The length of the gaps in the recording from @from to @to, both included. */
u64 recording_missing_ns(const struct recording *rec, u64 from, u64 to, size_t *nr_gaps);

static inline bool break_is_gap(const struct time_break *at)
{
	return at->cause >= BREAK_MISSING;
}

/* The dates just after a break and just before it. The second is not for a recording's first. */
static inline u64 break_date_after(const struct time_break *at)
{
	return at->clock_zero + at->time;
}

static inline u64 break_date_before(const struct time_break *at)
{
	return at[-1].clock_zero + at->time;
}

#endif
