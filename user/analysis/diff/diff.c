// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/diff.h"
#include "analysis/profile/profile.h"

/* A smaller change is not worth a remark. */
#define NOTABLE_WALL_PERCENT 2
#define NOTABLE_CPU_PERCENT 1
#define NOTABLE_CROWDING_NS (50 * NS_PER_MS)

static struct weight weight_of(const struct measure *measure)
{
	return (struct weight){ measure->cost.wall_ns,
				measure->cost.cpu_ns ?: measure->cost.events };
}

static struct weight whole_of(const struct scope *scope)
{
	return (struct weight){ scope->elapsed_ns, scope->cpu_ns };
}

static double percent_of(s64 change, u64 before)
{
	return before ? 100 * (double)change / (double)before : 0;
}

static void time_change_add(struct time_change *change, enum side side, u64 ns)
{
	change->sides[side] += ns;
	change->ns = (s64)(change->sides[AFTER] - change->sides[BEFORE]);
}

struct delta delta_between(struct weight before, struct weight after)
{
	struct delta delta = {
		.sides = { before, after },
		.parallelism = { ratio(before.cpu_ns, before.wall_ns),
				 ratio(after.cpu_ns, after.wall_ns) },
		.wall_ns = (s64)(after.wall_ns - before.wall_ns),
		.cpu_ns = (s64)(after.cpu_ns - before.cpu_ns),
	};

	delta.elapsed = (struct time_change){ { before.wall_ns, after.wall_ns }, delta.wall_ns };
	delta.wall_percent = percent_of(delta.wall_ns, before.wall_ns);
	delta.cpu_percent = percent_of(delta.cpu_ns, before.cpu_ns);
	if (delta.wall_percent <= -NOTABLE_WALL_PERCENT && delta.cpu_percent >= NOTABLE_CPU_PERCENT)
		delta.trade = TRADE_CPU_FOR_WALL;
	if (delta.wall_percent >= NOTABLE_WALL_PERCENT && delta.cpu_percent <= -NOTABLE_CPU_PERCENT)
		delta.trade = TRADE_WALL_FOR_CPU;
	return delta;
}

static void delta_add(struct delta *sum, const struct delta *more)
{
	struct time_change idle = sum->idle;

	for (enum side side = 0; side < NR_SIDES; side++) {
		weight_add(&sum->sides[side], more->sides[side]);
		time_change_add(&idle, side, more->idle.sides[side]);
	}
	*sum = delta_between(sum->sides[BEFORE], sum->sides[AFTER]);
	sum->idle = idle;
	for (enum side side = 0; side < NR_SIDES; side++)
		time_change_add(&sum->elapsed, side, idle.sides[side]);
	/* What it gained on a CPU, it may have lost in waiting. */
	if ((sum->elapsed.ns < 0) != (sum->wall_ns < 0))
		sum->trade = TRADE_NONE;
}

u32 diff_shared_value(struct interner *texts, const struct selection *selection, enum key key,
		      u32 value)
{
	if (key_infos[key].numeric)
		return value;
	return interner_add_text(texts, names_text(&selection->names, value));
}

static u32 shared_value(struct diff *diff, enum side side, const struct row *row, size_t column)
{
	return diff_shared_value(&diff->texts, diff->sides[side], diff->keys.at[column],
				 row->values[column]);
}

static void pair_steps(struct diff *diff, const struct scope_profile *const sides[NR_SIDES],
		       struct step_pairs *pairs)
{
	for (size_t column = 0; column < diff->keys.count; column++) {
		if (diff->keys.at[column] != KEY_STEP)
			continue;
		for (enum side side = 0; side < NR_SIDES; side++)
			vec_for_each(row, &sides[side]->rows)
				step_pairs_add(pairs, side, shared_value(diff, side, row, column));
	}
	step_pairs_settle(pairs, &diff->texts);
}

static struct diff_row label_row(struct diff *diff, const struct step_pairs *pairs, enum side side,
				 const struct row *row)
{
	struct diff_row label = {};

	for (size_t column = 0; column < diff->keys.count; column++) {
		u32 *value = &label.values[column];

		*value = shared_value(diff, side, row, column);
		if (diff->keys.at[column] != KEY_STEP)
			continue;
		*value = map_get(&pairs->shared[side], *value) - 1;
		label.former = map_get(&pairs->former, *value);
	}
	return label;
}

static void merge_rows(struct diff *diff, struct diff_scope *scope,
		       const struct scope_profile *const sides[NR_SIDES])
{
	struct interner identities = {};
	struct step_pairs pairs = {};

	vec_reserve(&scope->rows, sides[BEFORE]->rows.count + sides[AFTER]->rows.count);
	pair_steps(diff, sides, &pairs);
	for (enum side side = 0; side < NR_SIDES; side++)
		vec_for_each(row, &sides[side]->rows) {
			struct diff_row label = label_row(diff, &pairs, side, row);
			u32 index = interner_add(&identities, label.values,
						 diff->keys.count * sizeof(u32), NULL);

			if (index == scope->rows.count)
				*vec_push(&scope->rows) = label;
			label.delta.sides[side] = weight_of(&row->self);
			label.delta.idle.sides[side] = row->self.cost.idle_ns;
			delta_add(&scope->rows.at[index].delta, &label.delta);
			time_change_add(&scope->rows.at[index].duration, side,
					row->runs.duration_ns);
		}
	step_pairs_deinit(&pairs);
	interner_deinit(&identities);
}

static int largest_first(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return COMPARE(magnitude(b->delta.elapsed.ns), magnitude(a->delta.elapsed.ns)) ?:
		       COMPARE(magnitude(b->delta.cpu_ns), magnitude(a->delta.cpu_ns)) ?:
		       memcmp(a->values, b->values, sizeof(a->values));
}

static int largest_in_cpu_first(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return COMPARE(magnitude(b->delta.cpu_ns), magnitude(a->delta.cpu_ns)) ?:
										 largest_first(a, b);
}

static void fold_small_rows(struct diff_scope *scope, double percent_limit)
{
	struct weight before = scope->whole.sides[BEFORE];
	size_t kept = 0;

	delta_add(&scope->sum, &scope->other_idle);
	vec_for_each(row, &scope->rows) {
		delta_add(&scope->sum, &row->delta);
		if (100 * MAX(ratio(magnitude(row->delta.elapsed.ns), before.wall_ns),
			      ratio(magnitude(row->delta.cpu_ns), before.cpu_ns)) >=
		    percent_limit)
			scope->rows.at[kept++] = *row;
		else
			delta_add(&scope->small, &row->delta);
	}
	scope->nr_small = scope->rows.count - kept;
	scope->rows.count = kept;
	/* That of the whole is an average over idle time too, whichever row has it. */
	for (enum side side = 0; side < NR_SIDES; side++)
		scope->sum.parallelism[side] =
			ratio(scope->sum.sides[side].cpu_ns, scope->sum.elapsed.sides[side]);
}

/* A filter by name leaves out all idle time but that of the rows. */
static struct weight idle_of(const struct diff *diff, const struct scope_profile *scope)
{
	if (filter_has_names(diff->sides[AFTER]->filter))
		return (struct weight){};
	return (struct weight){ .wall_ns =
					scope->idle.cost.wall_ns + scope->selected.cost.idle_ns };
}

static void add_scope(struct diff *diff, const struct scope_profile *before,
		      const struct scope_profile *after)
{
	struct diff_scope scope = {
		.sides = { before->scope, after->scope },
		.whole = delta_between(whole_of(before->scope), whole_of(after->scope)),
		.idle = delta_between(idle_of(diff, before), idle_of(diff, after)),
		.other_idle = delta_between(weight_of(&before->idle), weight_of(&after->idle)),
	};
	u32 places[NR_SIDES];

	merge_rows(diff, &scope, (const struct scope_profile *const[]){ before, after });
	vec_sort(&scope.rows, diff->by_cpu ? largest_in_cpu_first : largest_first);
	fold_small_rows(&scope, diff->percent_limit);
	for (enum side side = 0; side < NR_SIDES; side++)
		places[side] =
			diff->sides[side]
				->place[scope.sides[side] - diff->sides[side]->rec->scopes.at] -
			1;
	span_changes_find(diff->spans, places, &scope.spans);
	*vec_push(&diff->scopes) = scope;
}

u64 diff_scope_identity(struct interner *texts, const struct selection *selection, u32 place,
			struct map *seen)
{
	const char *name =
		recording_string(selection->rec, selection_scope(selection, place)->name);
	u32 id;

	if (recording_says(selection->rec, "split", "process"))
		name = strchr(name, ':') ?: name;
	id = interner_add_text(texts, name);
	map_set(seen, id, map_get(seen, id) + 1);
	return map_get(seen, id) << 32 | id;
}

static u64 scope_identity(struct diff *diff, enum side side, u32 place, struct map *seen)
{
	if (diff->sides[BEFORE]->scopes.count == 1 && diff->sides[AFTER]->scopes.count == 1)
		return 0;
	return diff_scope_identity(&diff->texts, diff->sides[side], place, seen);
}

static void pair_scopes(struct diff *diff, const struct profile profiles[NR_SIDES])
{
	struct map seen[NR_SIDES] = {}, waiting = {};

	for (u32 place = 0; place < profiles[AFTER].scopes.count; place++)
		map_set(&waiting, scope_identity(diff, AFTER, place, &seen[AFTER]), place + 1);
	for (u32 place = 0; place < profiles[BEFORE].scopes.count; place++) {
		u64 identity = scope_identity(diff, BEFORE, place, &seen[BEFORE]);
		u32 partner = map_get(&waiting, identity);

		if (partner)
			add_scope(diff, &profiles[BEFORE].scopes.at[place],
				  &profiles[AFTER].scopes.at[partner - 1]);
		else
			*vec_push(&diff->alone[BEFORE]) = place;
		map_set(&waiting, identity, 0);
	}
	map_for_each(slot, &waiting)
		*vec_push(&diff->alone[AFTER]) = slot->value - 1;
	map_deinit(&seen[BEFORE]);
	map_deinit(&seen[AFTER]);
	map_deinit(&waiting);
}

u64 *diff_crowded_times(const struct recording *rec)
{
	u64 *times = xcalloc_array(rec->scopes.count, sizeof(*times));

	vec_for_each(account, &rec->accounts)
		if (account->labelled && account->waits)
			times[account->label.scope] +=
				account->waits->gap_ns[WPLAT_REASON_RUNNABLE];
	return times;
}

bool diff_crowding_skews(double change_ns, double elapsed_ns)
{
	return change_ns > MAX(elapsed_ns * NOTABLE_WALL_PERCENT / 100, NOTABLE_CROWDING_NS);
}

static void measure_crowding(struct diff *diff, enum side side)
{
	const struct recording *rec = diff->sides[side]->rec;
	auto_free u64 *times = diff_crowded_times(rec);

	vec_for_each(scope, &diff->scopes) {
		struct delta part = {};

		part.sides[side].wall_ns = times[scope->sides[side] - rec->scopes.at];
		delta_add(&scope->crowded, &part);
		scope->skewed = diff_crowding_skews((double)magnitude(scope->crowded.wall_ns),
						    (double)scope->sides[BEFORE]->elapsed_ns);
	}
}

void diff_compute(struct diff *diff)
{
	struct profile_options options = { .keys = diff->keys };
	struct profile profiles[NR_SIDES];

	for (enum side side = 0; side < NR_SIDES; side++) {
		profile_init(&profiles[side], diff->sides[side], &options);
		span_report_init(&diff->spans[side], diff->sides[side]);
	}
	diff->charges_idle = profiles[BEFORE].charges_idle || profiles[AFTER].charges_idle;
	diff->counts_events = diff->sides[AFTER]->counts_events;
	pair_scopes(diff, profiles);
	for (enum side side = 0; side < NR_SIDES; side++) {
		if (!diff->counts_events)
			measure_crowding(diff, side);
		profile_deinit(&profiles[side]);
	}
}

void diff_deinit(struct diff *diff)
{
	vec_for_each(scope, &diff->scopes) {
		vec_deinit(&scope->rows);
		vec_deinit(&scope->spans);
	}
	vec_deinit(&diff->scopes);
	for (enum side side = 0; side < NR_SIDES; side++) {
		vec_deinit(&diff->alone[side]);
		span_report_deinit(&diff->spans[side]);
	}
	interner_deinit(&diff->texts);
}
