// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile.h"

struct measure measure_in(const struct recording *rec, const struct scope *scope,
			  struct weight weight)
{
	double wall = (double)weight.wall_ns, cpu = (double)weight.cpu_ns;
	/* perf leaves idle time out of its percentages. */
	u64 whole = rec->weights == WEIGHTS_LEDGER ? scope->elapsed_ns : scope->wall_ns;

	return (struct measure){
		.weight = weight,
		.latency = whole ? 100 * wall / (double)whole : 0,
		.overhead = scope->cpu_ns ? 100 * cpu / (double)scope->cpu_ns : 0,
		.parallelism = weight.wall_ns ? cpu / wall : 0,
	};
}

/* A row being added up. In a hierarchy there is one for each prefix of the keys. */
struct entry {
	struct row row;
	u64 named;
	u32 place;	/* of its scope */
	u32 parent;	/* index + 1, or 0 */
	u32 first_part; /* once sorted: where the entries that it is the parent of begin */
};

struct builder {
	struct profile *profile;
	struct interner identities;
	VEC(struct entry) entries;
};

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	const struct profile_options *options = builder->profile->options;
	struct selection *selection = builder->profile->selection;
	u32 identity[NR_KEYS + 1] = { selection->place[slice->account->label.scope] - 1 };
	size_t count = options->keys.count;
	u32 parent = 0;

	for (size_t i = 0; i < count; i++)
		identity[i + 1] = key_value(&selection->names, options->keys.at[i], slice);
	for (size_t used = options->hierarchy ? 1 : count; used <= count; used++) {
		bool added;
		u32 index = interner_add(&builder->identities, identity, (used + 1) * sizeof(u32),
					 &added);
		struct entry *entry =
			added ? vec_push(&builder->entries) : &builder->entries.at[index];

		if (added) {
			*entry = (struct entry){ .place = identity[0], .parent = parent };
			entry->row.depth = options->hierarchy ? used - 1 : 0;
			memcpy(entry->row.values, identity + 1, used * sizeof(u32));
		}
		weight_add(&entry->row.self.weight, slice->weight);
		entry->row.nr_samples += slice->kind == SLICE_SAMPLED;
		if (slice->account->label.opened >= entry->named) {
			entry->named = slice->account->label.opened;
			entry->row.comm = key_value(&selection->names, KEY_COMM, slice);
		}
		parent = index + 1;
	}
}

/* Siblings together, the longest first. */
static int compare_entries(const void *left, const void *right, void *context)
{
	const struct entry *entries = context;
	u32 i = *(const u32 *)left, j = *(const u32 *)right;
	const struct entry *a = &entries[i], *b = &entries[j];

	return COMPARE(a->parent, b->parent)					       ?:
		       COMPARE(b->row.self.weight.wall_ns, a->row.self.weight.wall_ns) ?:
		       COMPARE(b->row.self.weight.cpu_ns, a->row.self.weight.cpu_ns)   ?:
		       COMPARE(i, j);
}

static void emit_parts(struct builder *builder, const u32 *order, size_t at, u32 parent)
{
	const struct recording *rec = builder->profile->selection->rec;

	for (; at < builder->entries.count && builder->entries.at[order[at]].parent == parent;
	     at++) {
		struct entry *entry = &builder->entries.at[order[at]];
		struct scope_profile *scope = &builder->profile->scopes.at[entry->place];

		entry->row.self = measure_in(rec, scope->scope, entry->row.self.weight);
		if (!parent)
			weight_add(&scope->selected.weight, entry->row.self.weight);
		if ((rec->weights == WEIGHTS_CPU ?
			     entry->row.self.overhead :
			     entry->row.self.latency) < builder->profile->options->percent_limit)
			continue;
		*vec_push(&scope->rows) = entry->row;
		emit_parts(builder, order, entry->first_part, order[at] + 1);
	}
}

static void emit_rows(struct builder *builder)
{
	size_t count = builder->entries.count;
	auto_free u32 *order = xcalloc_array(count, sizeof(u32));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(u32), compare_entries, builder->entries.at);
	for (size_t at = count; at--;) {
		u32 parent = builder->entries.at[order[at]].parent;

		if (parent)
			builder->entries.at[parent - 1].first_part = at;
	}
	emit_parts(builder, order, 0, 0);
}

void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options)
{
	struct builder builder = { .profile = profile };

	*profile = (struct profile){ .selection = selection, .options = options };
	vec_for_each(index, &selection->scopes) {
		const struct scope *scope = &selection->rec->scopes.at[*index];
		struct measure idle =
			measure_in(selection->rec, scope,
				   (struct weight){ selection_idle_ns(selection, scope), 0 });

		*vec_push(&profile->scopes) = (struct scope_profile){
			.scope = scope,
			.whole = measure_in(selection->rec, scope,
					    (struct weight){ scope->elapsed_ns, scope->cpu_ns }),
			.idle = idle.latency < options->percent_limit ? (struct measure){} : idle,
			.selected = idle,
		};
	}
	selection_for_each_slice(selection, add_slice, &builder);
	emit_rows(&builder);
	vec_for_each(scope, &profile->scopes)
		scope->selected = measure_in(selection->rec, scope->scope, scope->selected.weight);
	interner_deinit(&builder.identities);
	vec_deinit(&builder.entries);
}

void profile_deinit(struct profile *profile)
{
	vec_for_each(scope, &profile->scopes)
		vec_deinit(&scope->rows);
	vec_deinit(&profile->scopes);
}
