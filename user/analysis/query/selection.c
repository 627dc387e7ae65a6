// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/balance.h"
#include "analysis/query/span_windows.h"
#include "store/events.h"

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

/*
 * Of the scopes that a split recording made for itself, only those that ran are of interest. A
 * cut recording has just those, in their order.
 */
static void choose_scopes(const struct recording *rec, const char *typed, u32_vec *chosen)
{
	const char *split = recording_info(rec, "split");
	bool is_split = *split && strcmp(split, "none") != 0 && !recording_is_cut(rec);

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

static void find_stretches(struct selection *selection)
{
	bool cuts = false;

	selection->stretches = xcalloc_array(selection->scopes.count, sizeof(struct stretch));
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct scope *scope = selection_scope(selection, place);

		selection->stretches[place] = (struct stretch){
			.start = MIN(MAX(selection->from, scope->began), scope_end(scope)),
			.elapsed_ns = overlap(scope->began, scope_end(scope), selection->from,
					      selection->to),
			.idle_ns = selection->rec->weights == WEIGHTS_CPU ? 0 : scope->levels.at[0],
			.busy = { scope->wall_ns, scope->cpu_ns },
		};
		if (!recording_declares_events(selection->rec) ||
		    selection->rec->weights == WEIGHTS_LEDGER)
			selection->stretches[place].unplaced = scope->unplaced;
		cuts |= selection_cuts(selection, place);
	}
	selection->balances = cuts ? balances_create(selection, NULL) : NULL;
	selection->settled = !cuts;
}

void selection_settle(struct selection *selection)
{
	balances_settle(selection->balances, selection);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct cell_balance *cell = &selection->balances[place].at[1];
		struct stretch *stretch = &selection->stretches[place];

		if (!selection_cuts(selection, place))
			continue;
		stretch->idle_ns = selection->rec->weights == WEIGHTS_CPU ? 0 : cell->idle_ns;
		stretch->busy = stretch->unplaced = cell->unplaced;
		weight_add(&stretch->busy, cell->kept);
	}
	selection->settled = true;
}

struct error *selection_init(struct selection *selection, const struct recording *rec,
			     const struct filter *filter)
{
	struct error *error;

	*selection =
		(struct selection){ .rec = rec,
				    .filter = filter,
				    .matcher = { .filter = filter, .names = &selection->names },
				    .counts_events = recording_counts_events(rec) };
	error = window_resolve(&filter->time, rec, &selection->from, &selection->to);
	error = error ?: span_filter_check(selection);
	if (error)
		return error;
	choose_scopes(rec, filter->scope, &selection->scopes);
	if (filter->scope && !selection->scopes.count)
		return no_such_scope(rec, filter->scope);
	selection->place = xcalloc_array(rec->scopes.count, sizeof(u32));
	for (size_t i = 0; i < selection->scopes.count; i++)
		selection->place[selection->scopes.at[i]] = i + 1;
	names_init(&selection->names, rec);
	find_stretches(selection);
	return NULL;
}

void selection_deinit(struct selection *selection)
{
	balances_destroy(selection->balances, selection);
	run_clocks_destroy(selection->clocks);
	vec_deinit(&selection->running);
	span_windows_destroy(selection->spans);
	stalls_destroy(selection->stalls);
	holders_destroy(selection->holders);
	if (selection->wakeups)
		wakeups_deinit(selection->wakeups);
	free(selection->wakeups);
	matcher_deinit(&selection->matcher);
	names_deinit(&selection->names);
	vec_deinit(&selection->scopes);
	free(selection->place);
	free(selection->stretches);
}

const struct span_windows *selection_spans(struct selection *selection)
{
	if (!selection->spans)
		selection->spans = span_windows_create(selection);
	return selection->spans;
}

const struct run_clocks *selection_clocks(struct selection *selection)
{
	if (!selection->clocks)
		selection->clocks = run_clocks_create(selection->rec);
	return selection->clocks;
}

const transition_vec *selection_running(struct selection *selection)
{
	if (!selection->running.count)
		running_count_find(selection_clocks(selection), &selection->running);
	return &selection->running;
}

const struct wakeups *selection_wakeups(struct selection *selection)
{
	if (!selection->wakeups) {
		selection->wakeups = xnew(struct wakeups);
		wakeups_init(selection->wakeups, selection->rec,
			     &names_steps(&selection->names)->programs);
	}
	return selection->wakeups;
}

struct holders *selection_holders(struct selection *selection)
{
	if (!selection->holders)
		selection->holders = holders_create(selection_wakeups(selection));
	return selection->holders;
}

const struct stalls *selection_stalls(struct selection *selection)
{
	if (!selection->stalls)
		selection->stalls = stalls_create(selection_wakeups(selection),
						  &names_steps(&selection->names)->programs);
	return selection->stalls;
}

bool selection_holds_account(struct selection *selection, const struct account *account)
{
	u32 place = selection->place[account->label.scope] - 1;

	return !selection_cuts(selection, place) ||
	       (MAX(account->label.opened, selection_scope(selection, place)->began) >=
			selection->from &&
		selection_clocks(selection)->closed[account - selection->rec->accounts.at] <=
			selection->to);
}

struct weighted_sample selection_sample(const struct selection *selection,
					const struct account *account, enum source source)
{
	/* A variable would be filled in pieces and then copied whole, which stalls the CPU. */
	return (struct weighted_sample){
		.labels = { .account = account,
			    .place = account ? selection->place[account->label.scope] - 1 : 0,
			    .cpu = account ? account->label.cpu : 0,
			    .waker = NO_WAKER,
			    .source = source },
		.stand_in = NAME_UNKNOWN,
		.time = account ? account->label.opened : 0,
		.counts_events = selection->counts_events,
	};
}

struct weighted_sample selection_idle_sample(const struct selection *selection, u32 place)
{
	struct weighted_sample sample = selection_sample(selection, NULL, SOURCE_IDLE);

	sample.labels.place = place;
	sample.labels.cause = CAUSE_UNKNOWN;
	sample.stand_in = NAME_IDLE;
	return sample;
}
