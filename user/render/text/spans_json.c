// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/listing.h"
#include "render/format/span_words.h"
#include "render/text/spans_json.h"

static void add_single(json_object *object, const struct recording *rec, const struct span *span,
		       u32 comm)
{
	json_add_number(object, "start_ns", span_offset(rec, span));
	json_add_number(object, "monotonic_ns", span->began);
	if (recording_start_date(rec))
		json_add_number(object, "date_ns", recording_date_at(rec, span->began));
	json_add_number(object, "pid", span->pid);
	json_add_number(object, "tid", span->tid);
	json_add_text(object, "comm", recording_string(rec, comm));
	span_add_json(object, span);
}

static void add_singles(json_object *array, const struct names *names,
			const single_span_vec *singles)
{
	vec_for_each(single, singles) {
		json_object *object = json_append_object(array);

		add_single(object, names->rec, &single->span, single->comm);
		if (single->has_cause)
			span_cause_add_json(json_add_object(object, "cause"), names,
					    &single->cause);
	}
}

static void add_histogram(json_object *array, const struct span_summary *summary)
{
	for (u32 bucket = 0; bucket < NR_SPAN_BUCKETS; bucket++) {
		json_object *object = summary->buckets[bucket] ? json_append_object(array) : NULL;

		if (!object)
			continue;
		json_add_number(object, "from_ns", span_bucket_start(bucket));
		json_add_number(object, "to_ns", span_bucket_start(bucket + 1));
		json_add_number(object, "count", summary->buckets[bucket]);
	}
}

static void add_comparison(json_object *object, const struct names *names,
			   const struct span_summary *summary)
{
	static const char *const verdicts[] = { "compared", "too-few", "alike", "not-kept" };
	json_object *slow = json_add_object(object, "slow"), *causes;

	span_times_add_json(slow, summary->slow);
	json_add_number(slow, "from_ns", summary->slow_from_ns);
	json_add_number(slow, "only_counted", summary->nr_slow_counted);
	span_times_add_json(json_add_object(object, "typical"), summary->typical);
	json_add_text(object, "verdict", verdicts[summary->verdict]);
	json_add_signed(object, "added_ns", summary->added_ns);
	json_add_signed(object, "other_added_ns", summary->other_added_ns);
	causes = json_add_array(object, "causes");
	vec_for_each(cause, &summary->causes) {
		json_object *item = json_append_object(causes);

		span_cause_add_json(item, names, cause);
		json_add_number(item, "spans", cause->nr_spans);
		if (cause->nr_samples)
			json_add_number(item, "samples", cause->nr_samples);
	}
}

void spans_json_add_summary(json_object *object, const struct names *names,
			    const struct span_summary *summary)
{
	const struct span_group *group = summary->group;
	const struct span_kind *kind = recording_span_kind(names->rec, group->kind);

	json_add_text(object, "name", span_kind_name(names->rec, group->kind));
	span_summary_add_json(object, summary);
	json_add_number(object, "partial", group->nr_partial);
	for (int mark = 0; mark < NR_SPAN_MARKS; mark++)
		json_add_number(object, span_marks[mark].field, group->nr_marked[mark]);
	json_add_number(object, "over_ns", kind->over_ns);
	json_add_number(object, "only_counted", group->nr_counted);
	json_add_number(object, "probe_cost_ns", kind->cost_ns);
	json_add_fraction(object, "probe_overhead",
			  recording_span_overhead(names->rec, group->kind));
	add_histogram(json_add_array(object, "histogram"), summary);
	add_comparison(object, names, summary);
	add_singles(json_add_array(object, "longest"), names, &summary->longest);
	add_singles(json_add_array(object, "unfinished"), names, &summary->unfinished);
}

/* Every scope has every name, so that a script finds a count of 0 where nothing happened. */
void spans_json_write(FILE *out, const struct span_report *report)
{
	const struct selection *selection = report->selection;
	json_object *scopes, *document = json_document(selection->rec, &scopes);

	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *spans =
			json_add_array(json_append_scope(scopes, selection, place), "spans");

		for (u32 kind = 0; kind < recording_nr_span_kinds(selection->rec); kind++) {
			u32 number = span_groups_find(&report->groups, place, kind);
			struct span_summary none = { &(struct span_group){ place, .kind = kind },
						     .verdict = SPANS_TOO_FEW };

			if (span_kind_is_selected(selection, kind))
				spans_json_add_summary(json_append_object(spans), &selection->names,
						       number ? &report->summaries.at[number - 1] :
								&none);
		}
	}
	json_write(out, document);
}

struct json_listing {
	FILE *out;
	const struct selection *selection;
	bool begun;
};

static void put_listed(const struct placed_span *placed, void *context)
{
	struct json_listing *listing = context;
	const struct recording *rec = listing->selection->rec;
	json_object *object;

	if (ferror(listing->out))
		return;
	object = json_object_new_object();
	json_add_text(object, "name", span_kind_name(rec, placed->span->kind));
	json_add_text(
		object, "scope",
		recording_string(rec, selection_scope(listing->selection, placed->place)->name));
	add_single(object, rec, placed->span, placed->account ? placed->account->label.comm : 0);
	fputs(listing->begun ? ",\n" : "\n", listing->out);
	json_put(listing->out, object);
	listing->begun = true;
}

void span_listing_json_write(FILE *out, struct selection *selection)
{
	json_begin_array(out, json_outline(selection->rec), "list");
	span_listing_for_each(selection, put_listed,
			      &(struct json_listing){ out, .selection = selection });
	fputc('\n', out);
	json_end_array(out);
	fputc('\n', out);
}
