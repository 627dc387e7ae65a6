// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/selection.h"

#define MAX_NAMES_LISTED 12

/* A cgroup may be typed with slashes around it, and a process by its id or its name alone. */
static bool scope_matches(const struct recording *rec, const char *name, const char *typed)
{
	size_t length;

	if (!strcmp(name, typed))
		return true;
	if (recording_says(rec, "split", "process")) {
		length = strcspn(name, ":");
		return name[length] && (!strcmp(name + length + 1, typed) ||
					(strlen(typed) == length && !strncmp(name, typed, length)));
	}
	typed += strspn(typed, "/");
	length = strlen(name);
	return !strncmp(name, typed, length) && !typed[length + strspn(typed + length, "/")];
}

static int busiest_first(const void *left, const void *right, void *context)
{
	const struct recording *rec = context;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return COMPARE(rec->scopes.at[b].cpu_ns, rec->scopes.at[a].cpu_ns) ?: COMPARE(a, b);
}

/* Of the scopes that a split recording made for itself, only those that ran are of interest. */
static void choose_scopes(const struct recording *rec, const char *typed, u32_vec *chosen)
{
	const char *split = recording_info(rec, "split");
	bool is_split = *split && strcmp(split, "none") != 0;

	for (u32 i = 0; i < rec->scopes.count; i++) {
		const struct scope *scope = &rec->scopes.at[i];

		if (typed ? scope_matches(rec, recording_string(rec, scope->name), typed) :
			    !is_split || scope->cpu_ns)
			*vec_push(chosen) = i;
	}
	if (is_split && chosen->count)
		qsort_r(chosen->at, chosen->count, sizeof(u32), busiest_first, (void *)rec);
}

static struct error *no_such_scope(const struct recording *rec, const char *typed)
{
	auto_free char *list = xformat("its scopes are:");
	u32_vec all = {};

	choose_scopes(rec, NULL, &all);
	for (size_t i = 0; i < MIN(all.count, MAX_NAMES_LISTED + 1); i++) {
		auto_free char *before = list;

		list = xformat("%s%s %s", before, i ? "," : "",
			       i < MAX_NAMES_LISTED ?
				       recording_string(rec, rec->scopes.at[all.at[i]].name) :
				       "...");
	}
	vec_deinit(&all);
	return error_remedy(error_create("the recording has no scope '%s'", typed), "%s", list);
}

struct error *selection_init(struct selection *selection, const struct recording *rec,
			     const struct filter *filter)
{
	struct error *error;

	*selection = (struct selection){ .rec = rec, .filter = filter };
	error = window_resolve(&filter->time, rec, &selection->from, &selection->to);
	if (error)
		return error;
	choose_scopes(rec, filter->scope, &selection->scopes);
	if (filter->scope && !selection->scopes.count)
		return no_such_scope(rec, filter->scope);
	selection->place = xcalloc_array(rec->scopes.count, sizeof(u32));
	for (size_t i = 0; i < selection->scopes.count; i++)
		selection->place[selection->scopes.at[i]] = i + 1;
	names_init(&selection->names, rec);
	selection->gaps = recording_has_details(rec) ? gaps_create(rec) : NULL;
	return NULL;
}

void selection_deinit(struct selection *selection)
{
	names_deinit(&selection->names);
	vec_deinit(&selection->scopes);
	free(selection->place);
	gaps_destroy(selection->gaps, selection->rec);
	map_deinit(&selection->verdicts);
}

/* Names may hold commas themselves, so the name is looked for and the list is not split. */
static bool list_has(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *item = list; item; item = strchr(item, ',')) {
		item += *item == ',';
		if (strncmp(item, name, length) != 0)
			item += strspn(item, " ");
		if (!strncmp(item, name, length) && (!item[length] || item[length] == ','))
			return true;
	}
	return false;
}

static bool is_listed(struct selection *selection, enum key key, u32 name)
{
	enum {
		REFUSED = 1,
		LISTED
	};
	u64 question = (u64)key << 32 | name, verdict = map_get(&selection->verdicts, question);

	if (!verdict) {
		verdict = REFUSED;
		vec_for_each(list, &selection->filter->lists[key])
			if (list_has(*list, names_text(&selection->names, name)))
				verdict = LISTED;
		map_set(&selection->verdicts, question, verdict);
	}
	return verdict == LISTED;
}

bool selection_takes_name(struct selection *selection, enum key key, u32 name)
{
	return !selection->filter->lists[key].count || is_listed(selection, key, name);
}

static bool has_listed(struct selection *selection, enum key key, const struct slice *slice)
{
	u32 stack = selection->filter->with_callers && key_infos[key].of_code ? slice->stack : 0;

	for (; stack; stack = selection->rec->stacks.at[stack].caller)
		if (is_listed(selection, key, key_frame_value(&selection->names, key, stack)))
			return true;
	return is_listed(selection, key, key_value(&selection->names, key, slice));
}

static bool has_lists(const struct filter *filter)
{
	for (enum key key = 0; key < NR_KEYS; key++)
		if (filter->lists[key].count)
			return true;
	return false;
}

static bool takes_parallelism(const struct filter *filter, u32 parallelism)
{
	return !filter->parallelism.count || ranges_contain(&filter->parallelism, parallelism);
}

struct sieve {
	struct selection *selection;
	bool by_name;
	slice_visitor *visit;
	void *context;
};

static void sift(const struct slice *slice, void *context)
{
	struct sieve *sieve = context;
	struct selection *selection = sieve->selection;
	struct slice part;

	if (!selection->place[slice->account->label.scope] ||
	    !takes_parallelism(selection->filter, slice->parallelism))
		return;
	for (enum key key = 0; sieve->by_name && key < NR_KEYS; key++)
		if (selection->filter->lists[key].count && !has_listed(selection, key, slice))
			return;
	if (!selection->filter->time.given)
		sieve->visit(slice, sieve->context);
	else if (slice_cut(slice, selection->from, selection->to, &part))
		sieve->visit(&part, sieve->context);
}

void selection_for_each_slice(struct selection *selection, slice_visitor *visit, void *context)
{
	struct sieve sieve = { selection, has_lists(selection->filter), visit, context };

	if (selection->filter->blocked)
		slices_for_each_blocked(selection->rec, sift, &sieve);
	else
		slices_for_each(selection->rec, sift, &sieve);
}

void selection_for_each_account(struct selection *selection, slice_visitor *visit, void *context)
{
	struct sieve sieve = { selection, has_lists(selection->filter), visit, context };

	if (filter_is_exact(selection->filter) && !selection->filter->blocked)
		slices_for_each_whole(selection->rec, sift, &sieve);
	else
		selection_for_each_slice(selection, visit, context);
}

bool filter_narrows(const struct filter *filter)
{
	return filter->parallelism.count || filter->time.given || has_lists(filter);
}

bool filter_is_exact(const struct filter *filter)
{
	for (enum key key = 0; key < NR_KEYS; key++)
		if (filter->lists[key].count && !key_infos[key].exact)
			return false;
	return !filter->parallelism.count && !filter->time.given;
}

u64 selection_idle_ns(const struct selection *selection, const struct scope *scope)
{
	const struct filter *filter = selection->filter;

	if (selection->rec->weights == WEIGHTS_CPU || !takes_parallelism(filter, 0) ||
	    has_lists(filter) || filter->blocked)
		return 0;
	if (!filter->time.given)
		return scope->levels.at[0];
	return gaps_idle_between(&selection->gaps[scope - selection->rec->scopes.at], scope,
				 selection->from, selection->to);
}

void filter_deinit(struct filter *filter)
{
	vec_deinit(&filter->parallelism);
	for (enum key key = 0; key < NR_KEYS; key++)
		vec_deinit(&filter->lists[key]);
}
