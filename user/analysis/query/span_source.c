// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "analysis/query/span_source.h"

/* A thread is in no more scopes at once than this. */
#define MAX_NESTED_SCOPES 64

struct opening {
	u32 tid;
	u32 scope;
	u64 time;
	const struct account *account;
};

struct span_reader {
	struct selection *selection;
	u32 kinds; /* the selected ones, as bits */
	bool scopes_can_nest;
	VEC(struct opening) openings;
	/* Where the latest span went. The next goes there too if it is alike, and ends by ->until. */
	struct opening latest;
	u64 until;
	VEC(struct placed_span) places;
	/* For counts, by scope: the places of the other scopes that its spans were in. */
	VEC(u32_vec) outer_places;
	placed_span_visitor *visit;
	placed_count_visitor *visit_count;
	void *context;
};

/* FILE:FUNCTION also goes by its function alone. */
static bool name_matches(const char *pattern, const char *name)
{
	const char *colon = strchr(name, ':');

	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0) ||
	       (colon && colon[1] != ':' && !strcmp(pattern, colon + 1));
}

bool span_kind_is_selected(const struct selection *selection, u32 kind)
{
	const typed_vec *patterns = &selection->filter->spans.names;
	const char *name = span_kind_name(selection->rec, kind);

	vec_for_each(pattern, patterns)
		if (name_matches(*pattern, name))
			return true;
	return !patterns->count;
}

struct error *span_filter_check(const struct selection *selection)
{
	const struct recording *rec = selection->rec;
	auto_free char *list = xformat("its spans are:");

	if (!selection->filter->spans.given)
		return NULL;
	if (!recording_nr_span_kinds(rec))
		return error_remedy(error_create("the recording has no spans"),
				    "make one with: wplat record --span FUNCTION");
	for (u32 kind = 0; kind < recording_nr_span_kinds(rec); kind++) {
		auto_free char *before = list;

		list = xformat("%s%s %s", before, kind ? "," : "", span_kind_name(rec, kind));
		if (span_kind_is_selected(selection, kind))
			return NULL;
	}
	return error_remedy(error_create("the recording has no span '%s'",
					 selection->filter->spans.names.at[0]),
			    "%s", list);
}

static int compare_openings(const void *left, const void *right)
{
	const struct opening *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->scope, b->scope) ?: COMPARE(a->time, b->time);
}

static size_t count_openings_until(const struct span_reader *reader, struct opening wanted)
{
	return vec_count_leading(each, &reader->openings, compare_openings(each, &wanted) <= 0);
}

/* The latest span's thread's account in that scope, or NULL. */
static const struct account *account_in(struct span_reader *reader, u32 scope)
{
	u32 tid = reader->latest.tid;
	size_t past = count_openings_until(
		reader, (struct opening){ tid, scope, .time = reader->latest.time });
	const struct opening *all = reader->openings.at;

	if (past < reader->openings.count && all[past].tid == tid && all[past].scope == scope)
		reader->until = MIN(reader->until, all[past].time);
	return past && all[past - 1].tid == tid && all[past - 1].scope == scope ?
		       all[past - 1].account :
		       NULL;
}

static void add_place(struct span_reader *reader, u32 scope, const struct account *account)
{
	struct selection *selection = reader->selection;

	if (selection->place[scope] && matcher_takes_thread(&selection->matcher, account))
		*vec_push(&reader->places) =
			(struct placed_span){ .account = account,
					      .place = selection->place[scope] - 1 };
}

static void remember_outer_scope(struct span_reader *reader, u32 outer)
{
	u32_vec *places = vec_slot(&reader->outer_places, reader->latest.scope);
	u32 place = reader->selection->place[outer] - 1;

	vec_for_each(known, places)
		if (*known == place)
			return;
	if (reader->selection->place[outer] && places->count < MAX_NESTED_SCOPES)
		*vec_push(places) = place;
}

/* A scope that the thread has left still has an account of it, but under its former cgroup. */
static void add_outer_places(struct span_reader *reader, const struct account *inner)
{
	u32 tid = reader->latest.tid;
	size_t at = vec_count_leading(each, &reader->openings, each->tid < tid);

	for (int i = 0; i < MAX_NESTED_SCOPES && at < reader->openings.count &&
			reader->openings.at[at].tid == tid;
	     i++) {
		u32 scope = reader->openings.at[at].scope;
		const struct account *account = account_in(reader, scope);

		if (account && account != inner && account->label.cgroup == inner->label.cgroup &&
		    account->label.pid == inner->label.pid) {
			add_place(reader, scope, account);
			remember_outer_scope(reader, scope);
		}
		at = count_openings_until(reader, (struct opening){ tid, scope, .time = ~0ULL });
	}
}

static void find_places(struct span_reader *reader, const struct span *span)
{
	const struct account *account;

	reader->latest = (struct opening){ span->tid, span->scope, .time = span_end(span) };
	reader->until = ~0ULL;
	reader->places.count = 0;
	account = account_in(reader, span->scope);
	add_place(reader, span->scope, account);
	if (account && reader->scopes_can_nest)
		add_outer_places(reader, account);
}

static void read_span(const struct span *span, void *context)
{
	struct span_reader *reader = context;
	const struct selection *selection = reader->selection;
	u64 end = span_end(span);

	if (!(reader->kinds & 1U << span->kind) || span->began >= selection->to ||
	    end < selection->from)
		return;
	if (span->tid != reader->latest.tid || span->scope != reader->latest.scope ||
	    end < reader->latest.time || end >= reader->until)
		find_places(reader, span);
	vec_for_each(placed, &reader->places) {
		placed->span = span;
		placed->began_inside = span->began >= selection->from;
		reader->visit(placed, reader->context);
	}
}

static void read_count(const struct span_count *whole, void *context)
{
	struct span_reader *reader = context;
	const struct selection *selection = reader->selection;
	u64 until = MAX(whole->until, whole->from + 1), length = until - whole->from;
	u64 inside = overlap(whole->from, until, selection->from, selection->to);
	struct span_count part = *whole;

	part.count = (scale(2 * whole->count, inside, length) + 1) / 2;
	part.running_ns = scale(whole->running_ns, part.count, whole->count);
	part.runnable_ns = scale(whole->runnable_ns, part.count, whole->count);
	part.blocked_ns = scale(whole->blocked_ns, part.count, whole->count);
	if (!part.count || !(reader->kinds & 1U << whole->kind))
		return;
	if (selection->place[part.scope])
		reader->visit_count(&part, selection->place[part.scope] - 1, reader->context);
	vec_reach(&reader->outer_places, part.scope);
	vec_for_each(place, &reader->outer_places.at[part.scope])
		reader->visit_count(&part, *place, reader->context);
}

void span_source_for_each(struct selection *selection, placed_span_visitor *visit,
			  placed_count_visitor *visit_count, void *context)
{
	const struct recording *rec = selection->rec;
	struct span_reader reader = {
		selection,
		.scopes_can_nest = rec->scopes.count > 1 && recording_says(rec, "split", "none"),
		.visit = visit,
		.visit_count = visit_count,
		.context = context,
	};

	for (u32 kind = 0; kind < recording_nr_span_kinds(rec); kind++)
		reader.kinds |= (u32)span_kind_is_selected(selection, kind) << kind;
	if (!reader.kinds)
		return;
	vec_for_each(account, &rec->accounts)
		if (account->labelled)
			*vec_push(&reader.openings) =
				(struct opening){ account->label.tid, account->label.scope,
						  account->label.opened, account };
	vec_sort(&reader.openings, compare_openings);
	recording_for_each_span(rec, read_span, &reader);
	if (visit_count && !filter_chooses_threads(selection->filter))
		recording_for_each_span_count(rec, read_count, &reader);
	vec_for_each(places, &reader.outer_places)
		vec_deinit(places);
	vec_deinit(&reader.outer_places);
	vec_deinit(&reader.places);
	vec_deinit(&reader.openings);
}
