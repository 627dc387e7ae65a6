/* SPDX-License-Identifier: GPL-2.0-only */
/* Spans and their causes, in plain words and as fields. Texts hold names as they were recorded. */
#ifndef WPLAT_RENDER_FORMAT_SPAN_WORDS_H
#define WPLAT_RENDER_FORMAT_SPAN_WORDS_H

#include "analysis/spans/report.h"
#include "render/format/json.h"
#include "render/format/style.h"

struct span_mark {
	const char *field;
	const char *words; /* they follow a count */
};

/* By the number of a bit of WPLAT_SPAN_*. */
extern const struct span_mark span_marks[NR_SPAN_MARKS];

/* A few words, for the caller to free. */
char *span_cause_title(const struct names *names, const struct span_cause *cause);
/* The rest of what is known, and what to do, for the caller to free. It can be empty. */
char *span_cause_details(const struct names *names, const struct span_cause *cause);
void span_cause_add_json(json_object *object, const struct names *names,
			 const struct span_cause *cause);

/* To three digits, where a percentile needs more than style_time() has. */
struct figure span_length_text(u64 ns);
/* In the reader's zone, to the microsecond; or empty if the recording has no date. */
struct figure span_time_of_day(const struct recording *rec, u64 time);
/* From the start of the recording, as --time takes it. */
static inline u64 span_offset(const struct recording *rec, const struct span *span)
{
	return span->began - MIN(rec->began, span->began);
}

void span_times_add_json(json_object *object, struct span_times times);
/* The count and the percentiles. */
void span_summary_add_json(json_object *object, const struct span_summary *summary);
/* Its three times, and its marks. */
void span_add_json(json_object *object, const struct span *span);

#endif
