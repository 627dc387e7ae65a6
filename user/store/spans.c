// SPDX-License-Identifier: GPL-2.0-only
#include "store/records.h"
#include "store/span_columns.h"

struct span_store {
	VEC(struct span_kind) kinds;
	u64 nr_in_all[WPLAT_MAX_SPANS];
	VEC(const u8 *) chunks;
};

size_t recording_nr_span_kinds(const struct recording *rec)
{
	return rec->spans ? rec->spans->kinds.count : 0;
}

const struct span_kind *recording_span_kind(const struct recording *rec, u32 kind)
{
	return &rec->spans->kinds.at[kind];
}

double recording_span_overhead(const struct recording *rec, u32 kind)
{
	u64 cpu_ns = 0, nr_seen = 0;

	/* Scopes can lie inside one another. */
	vec_for_each(scope, &rec->scopes)
		cpu_ns = recording_says(rec, "split", "none") ? MAX(cpu_ns, scope->cpu_ns) :
								cpu_ns + scope->cpu_ns;
	for (size_t i = 0; i < rec->spans->kinds.count; i++)
		nr_seen += rec->spans->nr_in_all[i];
	return span_overhead(recording_span_kind(rec, kind),
			     spans_with_lost(rec->spans->nr_in_all[kind], nr_seen, rec->losses),
			     cpu_ns);
}

bool span_store_add_kind(struct recording *rec, const struct span_kind *kind, u64 replaces)
{
	rec->spans = rec->spans ?: xnew(struct span_store);
	if (replaces ? replaces > rec->spans->kinds.count :
		       rec->spans->kinds.count == WPLAT_MAX_SPANS)
		return false;
	*(replaces ? &rec->spans->kinds.at[replaces - 1] : vec_push(&rec->spans->kinds)) = *kind;
	return true;
}

static void count_span(const struct span *span, void *context)
{
	struct span_store *store = context;

	store->nr_in_all[span->kind] += !(span->flags & SPAN_EXAMPLE);
}

static void count_entry(const struct span_count *entry, void *context)
{
	struct span_store *store = context;

	store->nr_in_all[entry->kind] += entry->count;
}

void span_store_load_spans(struct recording *rec, struct cursor *in)
{
	in->failed |=
		!rec->spans || !spans_decode(in, rec->spans->kinds.count, count_span, rec->spans);
}

void span_store_load_counts(struct recording *rec, struct cursor *in)
{
	in->failed |= !rec->spans ||
		      !span_counts_decode(in, rec->spans->kinds.count, count_entry, rec->spans);
}

void span_store_add_chunk(struct span_store *store, const u8 *chunk)
{
	*vec_push(&store->chunks) = chunk;
}

void span_store_destroy(struct span_store *store)
{
	if (!store)
		return;
	vec_deinit(&store->kinds);
	vec_deinit(&store->chunks);
	free(store);
}

struct span_walk {
	const struct recording *rec;
	span_visitor *visit_span; /* one of these two is set */
	span_count_visitor *visit_count;
	void *context;
	u32 scope; /* the latest number, whose index + 1 is ->place */
	u64 place;
};

/* Spans come before the checkpoint that names their scope, which a cut can take away. */
static bool find_scope(struct span_walk *walk, u32 *scope)
{
	if (!walk->place || walk->scope != *scope) {
		walk->scope = *scope;
		walk->place = map_get(&walk->rec->scope_index, *scope);
	}
	*scope = walk->place - 1;
	return walk->place;
}

static void visit_span(const struct span *stored, void *context)
{
	struct span_walk *walk = context;
	struct span span = *stored;

	if (find_scope(walk, &span.scope))
		walk->visit_span(&span, walk->context);
}

static void visit_count(const struct span_count *stored, void *context)
{
	struct span_walk *walk = context;
	struct span_count entry = *stored;

	if (find_scope(walk, &entry.scope))
		walk->visit_count(&entry, walk->context);
}

static bool visit_record(void *context, u64 tag, struct cursor *in)
{
	struct span_walk *walk = context;
	size_t nr_kinds = recording_nr_span_kinds(walk->rec);

	if (tag == TAG_SPANS && walk->visit_span)
		return spans_decode(in, nr_kinds, visit_span, walk);
	if (tag == TAG_SPAN_COUNTS && walk->visit_count)
		return span_counts_decode(in, nr_kinds, visit_count, walk);
	return true;
}

static void walk_chunks(struct span_walk *walk)
{
	const struct span_store *store = walk->rec->spans;

	if (store)
		recording_read_again(walk->rec, store->chunks.at, store->chunks.count, visit_record,
				     walk);
}

void recording_for_each_span(const struct recording *rec, span_visitor *visit, void *context)
{
	walk_chunks(&(struct span_walk){ .rec = rec, .visit_span = visit, .context = context });
}

void recording_for_each_span_count(const struct recording *rec, span_count_visitor *visit,
				   void *context)
{
	walk_chunks(&(struct span_walk){ .rec = rec, .visit_count = visit, .context = context });
}
