// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "store/event_choice.h"
#include "store/event_table.h"

#define MAX_NAMES_LISTED 40
#define MAX_SAMPLE_NS 1e15
#define SEPARATORS "/:,"

enum view_kind {
	VIEW_NO_SAMPLES, /* with the totals as they are stored */
	VIEW_BY_ACCOUNT, /* the same, with the sums of the counts */
	VIEW_SHARES,  /* each sample has the time since the one before, and shares those totals */
	VIEW_PERIODS, /* each has its count's worth of time, and the totals are their sums */
	VIEW_COUNTS,
};

struct stored_totals {
	struct weight total;
	struct weight lost;
};

struct event_view {
	enum view_kind kind;
	const struct sampled_event
		*first; /* of those that are shown, and with samples if any has */
	const char *name;
	char frequency[24];
	char period[24];
	struct group_counter counters[MAX_COUNTERS];
	u32 nr_counters;
	u8 *counter_of; /* by event: its index there + 1, or 0 */
	enum recording_weights stored_weights;
	struct stored_totals *stored;  /* by account */
	struct account_counts *counts; /* the same, for VIEW_BY_ACCOUNT */
};

enum recording_weights recording_stored_weights(const struct recording *rec)
{
	return rec->events->view ? rec->events->view->stored_weights : rec->weights;
}

bool recording_hides_samples(const struct recording *rec)
{
	return rec->events->view && rec->events->view->kind == VIEW_NO_SAMPLES;
}

static bool shares_totals(const struct recording *rec, const struct sampled_event *event)
{
	return event->spec.unit != UNIT_EVENTS && !event->spec.is_member &&
	       recording_stored_weights(rec) == WEIGHTS_LEDGER;
}

static double ns_per_count(const struct sampled_event *event)
{
	if (event->spec.unit == UNIT_EVENTS)
		return 0;
	return event->ns_per_count ?: event->spec.unit == UNIT_NANOSECONDS;
}

bool recording_event_is_timed(const struct recording *rec, const struct sampled_event *event)
{
	if (!rec->events->declared)
		return !recording_counts_events(rec);
	return shares_totals(rec, event) || ns_per_count(event) > 0;
}

/* Whether @typed is some whole parts of @name, as "cycles" is of "cpu_core/cycles/u". */
static bool is_part_of(const char *typed, const char *name)
{
	size_t length = strlen(typed);

	for (const char *at = name; length && (at = strstr(at, typed)); at++)
		if ((at == name || strchr(SEPARATORS, at[-1])) &&
		    (strchr(SEPARATORS, at[length]) || strchr(SEPARATORS, at[length - 1])))
			return true;
	return false;
}

enum match {
	MATCH_NONE,
	MATCH_PART,
	MATCH_PLAIN,
	MATCH_EXACT
};

static enum match match_of(const struct sampled_event *event, const char *typed)
{
	if (!strcmp(typed, event->name))
		return MATCH_EXACT;
	if (!strcmp(typed, event->plain_name))
		return MATCH_PLAIN;
	return is_part_of(typed, event->name) ? MATCH_PART : MATCH_NONE;
}

static struct error *with_names(struct error *error, const struct event_table *table,
				const char *typed, enum match least)
{
	auto_free char *list = xformat("give --event one of:");
	u32 listed = 0;

	vec_for_each(event, &table->events) {
		char *before = list;

		if (match_of(event, typed) < least || listed++ > MAX_NAMES_LISTED)
			continue;
		list = xformat("%s%s %s", before, listed > 1 ? "," : "",
			       listed > MAX_NAMES_LISTED ? "..." : event->name);
		free(before);
	}
	return error_remedy(error, "%s", list);
}

static struct error *show_named(struct event_table *table, const char *typed)
{
	const struct sampled_event *found = NULL;
	enum match best = MATCH_NONE;

	vec_for_each(event, &table->events)
		best = MAX(best, match_of(event, typed));
	if (!best)
		return with_names(error_create("the recording has no event '%s'", typed), table,
				  typed, best);
	vec_for_each(event, &table->events) {
		if (match_of(event, typed) != best)
			continue;
		if (found && found->family != event->family)
			return with_names(error_create("'%s' names several events", typed), table,
					  typed, best);
		found = event;
	}
	vec_for_each(event, &table->events)
		event->is_shown = match_of(event, typed) == best;
	return NULL;
}

static int fitness(const struct recording *rec, const struct sampled_event *event,
		   enum event_want want)
{
	bool timed = recording_event_is_timed(rec, event);

	if (want == WANT_ANY || want == WANT_ANY_WITH_TIME)
		return !!event->nr_samples;
	if (want == WANT_COUNT)
		return 2 * (event->spec.unit != UNIT_NANOSECONDS) + !!event->nr_samples;
	return 4 * timed + 2 * !!event->nr_samples + !event->spec.is_member;
}

static void show_fittest(struct recording *rec, enum event_want want)
{
	const struct sampled_event *best = rec->events->events.at;

	vec_for_each(event, &rec->events->events)
		if (fitness(rec, event, want) > fitness(rec, best, want))
			best = event;
	vec_for_each(event, &rec->events->events)
		event->is_shown = event->family == best->family;
}

static void name_view(struct event_view *view, const struct event_table *table)
{
	u32 nr_with_samples = 0;

	view->first = NULL;
	vec_for_each(event, &table->events) {
		if (!event->is_shown)
			continue;
		if (!view->first || (event->nr_samples && !nr_with_samples))
			view->first = event;
		nr_with_samples += !!event->nr_samples;
	}
	if (!view->first)
		abort();
	view->name = nr_with_samples > 1 ? view->first->plain_name : view->first->name;
	*view->frequency = *view->period = 0;
	if (view->first->spec.frequency)
		snprintf(view->frequency, sizeof(view->frequency), "%llu",
			 view->first->spec.frequency);
	if (view->first->spec.period)
		snprintf(view->period, sizeof(view->period), "%llu", view->first->spec.period);
}

static enum view_kind kind_of_view(const struct recording *rec, enum event_want want)
{
	const struct event_view *view = rec->events->view;
	bool timed = recording_event_is_timed(rec, view->first), shares = true;

	vec_for_each(event, &rec->events->events) {
		if (!event->is_shown || (!event->nr_samples && event != view->first))
			continue;
		timed &= recording_event_is_timed(rec, event);
		shares &= shares_totals(rec, event);
	}
	if (timed && (want != WANT_COUNT || view->first->spec.unit == UNIT_NANOSECONDS))
		return shares ? VIEW_SHARES : VIEW_PERIODS;
	if (want == WANT_ANY_WITH_TIME && view->stored_weights == WEIGHTS_LEDGER)
		return VIEW_BY_ACCOUNT;
	return want == WANT_TIME && view->stored_weights != WEIGHTS_CPU ? VIEW_NO_SAMPLES :
									  VIEW_COUNTS;
}

/* The groups on two kinds of core have a counter in common for each family. */
static void find_counters(struct event_view *view, const struct event_table *table)
{
	u32 families[MAX_COUNTERS];

	view->nr_counters = 0;
	memset(view->counter_of, 0, table->events.count);
	vec_for_each(event, &table->events) {
		const struct sampled_event *leader = &table->events.at[event->leader];
		u32 index = 0;

		if (!leader->is_shown || !leader->nr_members || view->kind == VIEW_NO_SAMPLES)
			continue;
		while (index < view->nr_counters && families[index] != event->family)
			index++;
		if (index == MAX_COUNTERS)
			continue;
		view->nr_counters = MAX(view->nr_counters, index + 1);
		families[index] = event->family;
		view->counters[index] =
			(struct group_counter){ event->plain_name, event->spec.unit };
		view->counter_of[event - table->events.at] = index + 1;
	}
}

struct view_walk {
	const struct recording *rec;
	counters_visitor *visit;
	void *context;
};

static struct weight weigh(const struct view_walk *walk, const struct sample *sample,
			   const struct sampled_event *event, u64 count)
{
	enum view_kind kind = walk->rec->events->view->kind;
	u64 ns;

	if (kind == VIEW_SHARES)
		return sample->weight;
	if (kind == VIEW_COUNTS || kind == VIEW_BY_ACCOUNT)
		return (struct weight){ .cpu_ns = count };
	ns = (u64)MIN((double)count * ns_per_count(event) + 0.5, MAX_SAMPLE_NS);
	return (struct weight){
		walk->rec->weights == WEIGHTS_CPU ? 0 : ns / MAX(sample->parallelism, 1), ns
	};
}

static void show_sample(const struct sample *stored, u32 leader, const u64 *counts, u32 nr_counts,
			void *context)
{
	const struct view_walk *walk = context;
	const struct event_table *table = walk->rec->events;
	const struct sampled_event *group = &table->events.at[leader];
	u64 counters[MAX_COUNTERS] = {};
	struct sample sample = *stored;
	u32 shown = 0;

	while (shown < nr_counts && !group[shown].is_shown)
		shown++;
	if (shown == nr_counts || (shown && !counts[shown]))
		return;
	for (u32 i = 0; i < nr_counts; i++)
		if (table->view->counter_of[leader + i])
			counters[table->view->counter_of[leader + i] - 1] += counts[i];
	sample.weight = weigh(walk, stored, &group[shown], counts[shown]);
	walk->visit(&sample, counters, walk->context);
}

static bool keeps_samples(const struct event_view *view)
{
	return view->kind != VIEW_NO_SAMPLES && view->kind != VIEW_BY_ACCOUNT;
}

void recording_for_each_with_counters(const struct recording *rec, counters_visitor *visit,
				      void *context)
{
	if (rec->events->view && keeps_samples(rec->events->view))
		recording_for_each_event_sample(rec, show_sample,
						&(struct view_walk){ rec, visit, context });
}

struct plain_walk {
	sample_visitor *visit;
	void *context;
};

static void drop_counters(const struct sample *sample, const u64 *counters, void *context)
{
	const struct plain_walk *walk = context;

	walk->visit(sample, walk->context);
}

void event_view_for_each_sample(const struct recording *rec, sample_visitor *visit, void *context)
{
	recording_for_each_with_counters(rec, drop_counters,
					 &(struct plain_walk){ visit, context });
}

static void add_to_account(const struct sample *sample, const u64 *counters, void *context)
{
	struct recording *rec = context;

	account_add_sample(rec, &rec->accounts.at[sample->account], sample);
}

static void add_to_counts(const struct sample *sample, const u64 *counters, void *context)
{
	struct account_counts *counts = (struct account_counts *)context + sample->account;

	counts->nr_samples++;
	counts->events += sample->weight.cpu_ns;
	for (u32 i = 0; i < MAX_COUNTERS; i++)
		counts->counters[i] += counters[i];
}

static void count_by_account(const struct recording *rec, struct event_view *view)
{
	free(view->counts);
	view->counts = NULL;
	if (view->kind != VIEW_BY_ACCOUNT)
		return;
	view->counts = xcalloc_array(rec->accounts.count, sizeof(*view->counts));
	recording_for_each_event_sample(rec, show_sample,
					&(struct view_walk){ rec, add_to_counts, view->counts });
}

static void add_up(struct recording *rec, const struct event_view *view)
{
	bool keeps_totals = !keeps_samples(view) || view->kind == VIEW_SHARES;

	vec_for_each(account, &rec->accounts) {
		account->sampled = (struct weight){};
		account->sampled_alone_ns = account->nr_samples = 0;
	}
	recording_for_each_with_counters(rec, add_to_account, rec);
	vec_for_each(scope, &rec->scopes) {
		scope->cpu_ns = keeps_totals ? scope->unplaced.cpu_ns : 0;
		scope->wall_ns = keeps_totals ? scope->unplaced.wall_ns : 0;
	}
	vec_for_each(account, &rec->accounts) {
		const struct stored_totals *stored = &view->stored[account - rec->accounts.at];

		account->total = keeps_totals ? stored->total : account->sampled;
		account->lost = keeps_totals ? stored->lost : (struct weight){};
		if (!account->labelled)
			continue;
		rec->scopes.at[account->label.scope].cpu_ns += account->total.cpu_ns;
		rec->scopes.at[account->label.scope].wall_ns += account->total.wall_ns;
	}
}

static struct event_view *view_create(const struct recording *rec)
{
	struct event_view *view = xnew(struct event_view);

	view->counter_of = xcalloc_array(rec->events->events.count, 1);
	view->stored_weights = rec->weights;
	view->stored = xcalloc_array(rec->accounts.count, sizeof(*view->stored));
	vec_for_each(account, &rec->accounts)
		view->stored[account - rec->accounts.at] =
			(struct stored_totals){ account->total, account->lost };
	return view;
}

void event_view_destroy(struct event_view *view)
{
	if (!view)
		return;
	free(view->counter_of);
	free(view->stored);
	free(view->counts);
	free(view);
}

struct error *recording_choose_event(struct recording *rec, const char *name, enum event_want want)
{
	struct event_table *table = rec->events;
	struct error *error = name ? show_named(table, name) : NULL;
	struct event_view *view;

	if (error || !table->declared)
		return error;
	view = table->view = table->view ?: view_create(rec);
	if (!name)
		show_fittest(rec, want);
	name_view(view, table);
	view->kind = kind_of_view(rec, want);
	find_counters(view, table);
	rec->weights = view->stored_weights;
	if (view->kind == VIEW_COUNTS)
		rec->weights = WEIGHTS_CPU;
	else if (view->kind == VIEW_PERIODS && rec->weights == WEIGHTS_LEDGER)
		rec->weights = WEIGHTS_PERF;
	add_up(rec, view);
	count_by_account(rec, view);
	return NULL;
}

const char *event_view_info(const struct event_view *view, const char *key)
{
	enum event_unit unit = view->first->spec.unit;

	if (!strcmp(key, "event"))
		return view->name;
	if (!strcmp(key, "clock"))
		return unit == UNIT_NANOSECONDS || view->kind == VIEW_NO_SAMPLES ? "yes" : "no";
	if (!strcmp(key, "unit"))
		return view->kind == VIEW_COUNTS ? event_unit_name(unit) : "";
	if (!strcmp(key, "frequency"))
		return view->frequency;
	if (!strcmp(key, "period"))
		return view->period;
	if (!strcmp(key, "weights") && view->kind == VIEW_COUNTS)
		return "cpu";
	if (!strcmp(key, "weights") && view->kind == VIEW_PERIODS)
		return view->stored_weights == WEIGHTS_CPU ? "cpu" : "perf";
	return NULL;
}

const struct account_counts *recording_account_counts(const struct recording *rec)
{
	return rec->events && rec->events->view ? rec->events->view->counts : NULL;
}

u32 recording_nr_counters(const struct recording *rec)
{
	return rec->events && rec->events->view ? rec->events->view->nr_counters : 0;
}

const struct group_counter *recording_counter(const struct recording *rec, u32 index)
{
	return &rec->events->view->counters[index];
}
