/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording says of how it was made. */
#ifndef WPLAT_ANALYSIS_MODEL_FACTS_H
#define WPLAT_ANALYSIS_MODEL_FACTS_H

#include "analysis/model/scaling.h"

struct fact {
	const char *key; /* of its info record */
	const char *title;
	enum fact_kind {
		FACT_TEXT,
		FACT_NUMBER,
		FACT_FRACTION,
		FACT_BYTES,
		FACT_DATE,
	} kind;
	bool skews; /* a comparison of recordings that differ in it */
};

/* Up to one without a key. */
extern const struct fact facts[];

/* Whether both recordings have the fact, and differ in it enough to skew a comparison. */
bool fact_skews(const struct fact *fact, const struct recording *a, const struct recording *b);
bool fact_values_skew(const struct fact *fact, const char *first, const char *second);
/* Adds the id of each object that has a file or a build id, once, in the order of their paths. */
void facts_list_objects(const struct recording *rec, u32_vec *dsos);
struct scaled_count facts_scale(const struct recording *rec, const struct count *count);

static inline u64 fact_number(const struct fact *fact, const struct recording *rec)
{
	return strtoull(recording_info(rec, fact->key), NULL, 10);
}

/* How many the recorded work was allowed, or else the machine had; or 0 if that is unknown. */
static inline double facts_usable_cpus(const struct recording *rec)
{
	double cpus = strtod(recording_info(rec, "usable-cpus"), NULL) ?:
			      strtod(recording_info(rec, "cpus"), NULL);

	return cpus >= 0.01 && cpus <= FORMAT_MAX_LEVELS ? cpus : 0;
}

/* Whether samples came with an event that is no clock. */
static inline bool facts_event_is_no_clock(const struct recording *rec)
{
	return recording_says(rec, "clock", "no");
}

#endif
