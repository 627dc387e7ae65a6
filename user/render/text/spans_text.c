// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/listing.h"
#include "render/format/span_remarks.h"
#include "render/format/span_words.h"
#include "render/text/columns.h"
#include "render/text/spans_text.h"

#define BAR_WIDTH 40
#define MAX_CAUSES 8
#define CAUSE_INDENT 26
#define THREAD_WIDTH 23 /* for any id and command */

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void put_percentiles(FILE *out, const struct span_summary *summary)
{
	struct style style = style_for(out);

	fprintf(out, "\n%s", style.bold);
	for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
		fprintf(out, "%*s", i ? 10 : 8, span_percentiles[i].title);
	fprintf(out, "%s\n", style.plain);
	for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
		fprintf(out, "%*s", i ? 10 : 8, span_length_text(summary->percentiles[i]).text);
	fputc('\n', out);
}

static struct figure bound_text(u32 bucket)
{
	struct figure text = span_length_text(span_bucket_start(bucket));

	return style_figure("%.0f%s", strtod(text.text, NULL), strchr(text.text, ' '));
}

/* The tail is the point, so a bucket that has anything has a bar. */
static void put_histogram(FILE *out, const struct span_summary *summary)
{
	struct style style = style_for(out);
	u32 first = NR_SPAN_BUCKETS, last = 0;
	u64 most = 0;

	for (u32 bucket = 0; bucket < NR_SPAN_BUCKETS; bucket++) {
		if (!summary->buckets[bucket])
			continue;
		first = MIN(first, bucket);
		last = bucket;
		most = MAX(most, summary->buckets[bucket]);
	}
	fprintf(out, "\n%s%8s  %8s  %11s%s\n", style.bold, "From", "To", "Spans", style.plain);
	for (u32 bucket = first; bucket <= last; bucket++) {
		u64 count = summary->buckets[bucket];

		fprintf(out, "%8s  %8s  %11s%s", bound_text(bucket).text,
			bound_text(bucket + 1).text, style_count(count).text, count ? "  " : "");
		for (u64 i = 0; count && i < MAX(scale(BAR_WIDTH, count, most), 1); i++)
			fputc('#', out);
		fputc('\n', out);
	}
}

static void put_times(FILE *out, struct span_times times)
{
	fprintf(out, "%8s  %8s  %8s  %8s", span_length_text(times.length_ns).text,
		span_length_text(times.running_ns).text, span_length_text(times.runnable_ns).text,
		span_length_text(times.blocked_ns).text);
}

static void put_averages(FILE *out, const struct span_summary *summary)
{
	struct style style = style_for(out);

	fprintf(out, "\n%s Average   Running  Runnable   Blocked  Of%s\n", style.bold, style.plain);
	put_times(out, span_times_average(summary->group->whole));
	fputs("  all\n", out);
	if (summary->verdict != SPANS_COMPARED && summary->verdict != SPANS_ALIKE)
		return;
	put_times(out, span_times_average(summary->typical));
	fputs("  typical ones: the middle half\n", out);
	put_times(out, span_times_average(summary->slow));
	fprintf(out, "  slow ones: the %s (%.2g%%) from %s up\n",
		style_count(summary->slow.count).text,
		100 * ratio(summary->slow.count, summary->group->whole.count),
		span_length_text(summary->slow_from_ns).text);
}

static void put_cause(FILE *out, const struct names *names, const struct span_cause *cause)
{
	auto_free char *title = span_cause_title(names, cause);
	auto_free char *details = span_cause_details(names, cause);
	struct style style = style_for(out);

	fprintf(out, "%8s  %4.0f%%  %7s  ", style_time(span_cause_added(cause)).text,
		cause->percent, cause->nr_spans ? style_count(cause->nr_spans).text : "");
	style_put_name(out, title, 0);
	if (*details) {
		fprintf(out, "\n%*s%s", CAUSE_INDENT + 2, "", style.dim);
		style_put_name(out, details, 0);
		fputs(style.plain, out);
	}
	fputc('\n', out);
}

static void put_causes(FILE *out, const struct names *names, const struct span_summary *summary)
{
	struct style style = style_for(out);

	if (summary->verdict != SPANS_COMPARED) {
		fprintf(out, "\n%s\n", span_remark_on_verdict(summary->verdict));
		return;
	}
	fprintf(out, "\nWhat the slow ones have that typical ones lack, %s in all:\n\n",
		style_time(summary->added_ns).text);
	fprintf(out, "%s   Added  Share  Main in  Cause%s\n", style.bold, style.plain);
	for (size_t i = 0; i < MIN(summary->causes.count, MAX_CAUSES); i++)
		put_cause(out, names, &summary->causes.at[i]);
	if (summary->causes.count > MAX_CAUSES)
		fputs("     ...  --json has the rest\n", out);
}

static void put_single_titles(FILE *out, const struct recording *rec, size_t thread_width,
			      const char *last)
{
	struct style style = style_for(out);

	fprintf(out, "%s  Length   Running  Runnable   Blocked  %13s%s  %-*s  %s%s\n", style.bold,
		"Start", recording_start_date(rec) ? "      Time of day" : "", (int)thread_width,
		"Thread", last, style.plain);
}

static char *thread_text(const struct recording *rec, const struct span *span, u32 comm)
{
	return xformat("%u:%s", span->tid, recording_string(rec, comm));
}

static void put_single(FILE *out, const struct recording *rec, const struct span *span, u32 comm,
		       size_t thread_width)
{
	auto_free char *thread = thread_text(rec, span, comm);
	struct figure time_of_day = span_time_of_day(rec, span->began);
	struct span_times times = {};

	span_times_add(&times, span);
	put_times(out, times);
	/* Rounded down, so that a stretch from there has the span. */
	fprintf(out, "  %13s%s%s  ",
		style_exact_offset(span_offset(rec, span) / 1000 * 1000, 1000).text,
		*time_of_day.text ? "  " : "", time_of_day.text);
	style_put_name(out, thread, thread_width);
}

static void put_singles(FILE *out, const struct names *names, const single_span_vec *singles,
			const char *heading)
{
	size_t width = strlen("Thread");

	if (!singles->count)
		return;
	vec_for_each(single, singles) {
		auto_free char *thread = thread_text(names->rec, &single->span, single->comm);

		width = MAX(width, style_name_width(thread));
	}
	fprintf(out, "\n%s\n\n", heading);
	put_single_titles(out, names->rec, width, "Main cause");
	vec_for_each(single, singles) {
		auto_free char *title =
			single->has_cause ? span_cause_title(names, &single->cause) : NULL;

		put_single(out, names->rec, &single->span, single->comm, title ? width + 2 : 0);
		style_put_name(out, title ?: "", 0);
		fputc('\n', out);
	}
}

static void put_heading(FILE *out, const struct recording *rec, const struct span_summary *summary)
{
	const struct span_group *group = summary->group;
	sentence_vec remarks = span_remarks_on_group(rec, group);
	struct style style = style_for(out);

	fprintf(out, "\n%s", style.bold);
	style_put_name(out, span_kind_name(rec, group->kind), 0);
	fprintf(out, ":%s %s span%s, %s a second\n", style.plain,
		style_count(group->whole.count).text, plural(group->whole.count),
		summary->per_second < 10 ?
			style_figure("%.2g", summary->per_second).text :
			style_count((u64)MIN(summary->per_second + 0.5, 1e18)).text);
	vec_for_each(remark, &remarks)
		fprintf(out, "  %s\n", *remark);
	sentences_deinit(&remarks);
}

static void put_summary(FILE *out, const struct names *names, const struct span_summary *summary)
{
	put_heading(out, names->rec, summary);
	if (summary->group->whole.count) {
		put_percentiles(out, summary);
		put_histogram(out, summary);
		put_averages(out, summary);
		put_causes(out, names, summary);
	}
	put_singles(out, names, &summary->longest, "The slowest:");
	put_singles(out, names, &summary->unfinished, "Not ended at the stop, after so long:");
}

void spans_text_write(FILE *out, const struct span_report *report)
{
	const struct selection *selection = report->selection;

	if (!report->summaries.count)
		fputs(filter_narrows(selection->filter) || selection->filter->scope ?
			      "The filter keeps no span.\n" :
			      "No span was seen: nothing reached the probes during the recording.\n",
		      out);
	vec_for_each(summary, &report->summaries) {
		bool first = summary == report->summaries.at;

		if (first || summary[-1].group->place != summary->group->place) {
			columns_put_scope(out, selection, summary->group->place, first);
			fputc('\n', out);
		}
		put_summary(out, &selection->names, summary);
	}
}

struct text_listing {
	FILE *out;
	const struct selection *selection;
};

static void put_listed(const struct placed_span *placed, void *context)
{
	const struct text_listing *listing = context;
	const struct recording *rec = listing->selection->rec;
	FILE *out = listing->out;

	if (ferror(out))
		return;
	put_single(out, rec, placed->span, placed->account ? placed->account->label.comm : 0,
		   THREAD_WIDTH + 2);
	style_put_name(out, span_kind_name(rec, placed->span->kind), 0);
	if (listing->selection->scopes.count > 1) {
		fputs(" in ", out);
		style_put_name(
			out,
			recording_string(rec,
					 selection_scope(listing->selection, placed->place)->name),
			0);
	}
	for (int mark = 0; mark < NR_SPAN_MARKS; mark++)
		if (placed->span->flags & 1U << mark)
			fprintf(out, " (%s)", span_marks[mark].field);
	fputs(placed->span->flags & SPAN_EXAMPLE ? " (example)\n" : "\n", out);
}

void span_listing_text_write(FILE *out, struct selection *selection)
{
	put_single_titles(out, selection->rec, THREAD_WIDTH, "Span");
	span_listing_for_each(selection, put_listed, &(struct text_listing){ out, selection });
}
