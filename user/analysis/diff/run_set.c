// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/diff.h"
#include "analysis/diff/run_set.h"
#include "analysis/profile/profile.h"

/* Until the set is settled, the value of a step is its group. */
struct label {
	u32 scope;
	u32 kind;
	u32 values[MAX_KEYS];
};

static size_t label_size(const struct run_set *set)
{
	return offsetof(struct label, values) + set->keys.count * sizeof(u32);
}

static struct label label_at(const struct run_set *set, u32 id)
{
	struct label label = {};

	memcpy(&label, interner_get(&set->labels, id), label_size(set));
	return label;
}

static void add_figure(struct run_set *set, const struct label *label, u64 elapsed_ns, u64 cpu_ns)
{
	*vec_push(&set->figures) = (struct run_figure){
		interner_add(&set->labels, label, label_size(set), NULL),
		set->runs.count - 1,
		elapsed_ns,
		cpu_ns,
	};
}

static void match_steps(struct run_set *set, const struct profile *profile, enum side side)
{
	u32_vec names = {};

	for (size_t column = 0; column < set->keys.count; column++) {
		if (set->keys.at[column] != KEY_STEP)
			continue;
		vec_for_each(scope, &profile->scopes)
			vec_for_each(row, &scope->rows)
				*vec_push(&names) =
					diff_shared_value(&set->texts, profile->selection, KEY_STEP,
							  row->values[column]);
	}
	step_groups_add(&set->steps, &set->texts, &names, side);
	vec_deinit(&names);
}

static void add_row(struct run_set *set, const struct selection *selection, u32 scope,
		    const struct row *row)
{
	struct label label = { .scope = scope, .kind = SERIES_ROW };

	for (size_t column = 0; column < set->keys.count; column++) {
		enum key key = set->keys.at[column];
		u32 value = diff_shared_value(&set->texts, selection, key, row->values[column]);

		label.values[column] =
			key == KEY_STEP ? map_get(&set->steps.of_name, value) - 1 : value;
	}
	add_figure(set, &label, costs_elapsed(&row->self.cost), row->self.cost.cpu_ns);
}

static void add_scopes(struct run_set *set, const struct profile *profile)
{
	const struct selection *selection = profile->selection;
	auto_free u64 *crowded = diff_crowded_times(selection->rec);
	struct map seen = {};

	vec_for_each(each, &profile->scopes) {
		u32 place = each - profile->scopes.at;
		u64 identity = diff_scope_identity(&set->texts, selection, place, &seen);
		u32 scope = interner_add(&set->scopes, &identity, sizeof(identity), NULL);

		*vec_slot(&set->scope_names, scope) = interner_add_text(
			&set->texts, recording_string(selection->rec, each->scope->name));
		add_figure(set, &(struct label){ .scope = scope, .kind = SERIES_WHOLE },
			   each->scope->elapsed_ns, each->scope->cpu_ns);
		add_figure(set, &(struct label){ .scope = scope, .kind = SERIES_CROWDED },
			   crowded[selection->scopes.at[place]], 0);
		if (each->idle.cost.wall_ns)
			add_figure(set, &(struct label){ .scope = scope, .kind = SERIES_IDLE },
				   each->idle.cost.wall_ns, 0);
		vec_for_each(row, &each->rows)
			add_row(set, selection, scope, row);
	}
	set->has_several_scopes |= profile->scopes.count > 1;
	map_deinit(&seen);
}

static bool is_known_to_differ(const struct run_set *set, const struct fact *fact)
{
	vec_for_each(difference, &set->differences)
		if (difference->fact == fact)
			return true;
	return false;
}

static void compare_facts(struct run_set *set, const struct recording *rec)
{
	for (const struct fact *fact = facts; fact->key; fact++) {
		const char *text = recording_info(rec, fact->key);
		u32 first;

		if (set->runs.count == 1)
			*vec_push(&set->first_facts) = interner_add_text(&set->texts, text);
		first = set->first_facts.at[fact - facts];
		if (fact_values_skew(fact, interner_get(&set->texts, first), text) &&
		    !is_known_to_differ(set, fact))
			*vec_push(&set->differences) = (struct run_difference){
				fact,
				set->runs.count - 1,
				{ first, interner_add_text(&set->texts, text) },
			};
	}
}

void run_set_add(struct run_set *set, struct selection *selection, enum side side, const char *path)
{
	struct profile_options options = { .keys = set->keys };
	struct profile profile;

	*vec_push(&set->runs) = (struct recorded_run){ path, side };
	set->counts[side]++;
	compare_facts(set, selection->rec);
	profile_init(&profile, selection, &options);
	match_steps(set, &profile, side);
	add_scopes(set, &profile);
	profile_deinit(&profile);
}

/* Puts names in the place of groups of steps. Lone scopes are one, whatever their names. */
static u32 settle_label(struct run_set *set, struct interner *settled, struct label label)
{
	u32 former = 0, id;

	if (!set->has_several_scopes)
		label.scope = set->scope_names.count - 1;
	for (size_t column = 0; label.kind == SERIES_ROW && column < set->keys.count; column++) {
		const struct step_group *group;

		if (set->keys.at[column] != KEY_STEP)
			continue;
		group = &set->steps.all.at[step_groups_follow(&set->steps, label.values[column])];
		label.values[column] = group->name;
		former = group->former == group->name + 1 ? 0 : group->former;
	}
	id = interner_add(settled, &label, label_size(set), NULL);
	*vec_slot(&set->series, id) = (struct series){
		.scope = label.scope, .kind = label.kind, .label = id, .former = former
	};
	return id;
}

static int compare_figures(const void *left, const void *right)
{
	const struct run_figure *a = left, *b = right;

	return COMPARE(a->series, b->series) ?: COMPARE(a->run, b->run);
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	return COMPARE(a->scope, b->scope)	 ?:
		       COMPARE(a->kind, b->kind) ?:
						   COMPARE(a->label, b->label);
}

void run_set_settle(struct run_set *set)
{
	auto_free u32 *ids = xcalloc_array(interner_count(&set->labels), sizeof(*ids));
	struct interner settled = {};

	for (u32 id = 0; id < interner_count(&set->labels); id++)
		ids[id] = settle_label(set, &settled, label_at(set, id));
	interner_deinit(&set->labels);
	set->labels = settled;
	vec_for_each(figure, &set->figures)
		figure->series = ids[figure->series];
	vec_sort(&set->figures, compare_figures);
	vec_for_each(figure, &set->figures) {
		struct series *series = vec_slot(&set->series, figure->series);

		if (!series->nr_figures++)
			series->figures = figure;
	}
	vec_sort(&set->series, compare_series);
}

u32 run_set_value(const struct run_set *set, const struct series *series, size_t column)
{
	return label_at(set, series->label).values[column];
}

void run_set_deinit(struct run_set *set)
{
	interner_deinit(&set->texts);
	interner_deinit(&set->labels);
	interner_deinit(&set->scopes);
	step_groups_deinit(&set->steps);
	vec_deinit(&set->runs);
	vec_deinit(&set->scope_names);
	vec_deinit(&set->differences);
	vec_deinit(&set->series);
	vec_deinit(&set->figures);
	vec_deinit(&set->first_facts);
}
