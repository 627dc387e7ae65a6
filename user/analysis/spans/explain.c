// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/explain.h"
#include "analysis/spans/functions.h"
#include "analysis/spans/wait_causes.h"

/* Spans that overlap share samples and waits. Past so many, the spans seen so far stand for all. */
#define MAX_STEPS 5000000
/* A cause with less of the added time is left in the rest of its state. */
#define LEAST_PERCENT 1.0
/* A span's main cause has at least this part of what it took beyond a typical one. */
#define LEAST_OF_SPAN 4

struct kept_sample {
	u32 scope;
	u32 tid;
	u64 time;
	u64 weight;
	u32 stack;
};

struct explainer {
	struct selection *selection;
	const struct span_coverage *coverage;
	struct call_sites sites;
	struct wait_causes *waits;
	VEC(struct kept_sample) samples; /* by scope, thread and time */
};

/* A span that has been looked into. Each range ends before its second index. */
struct examined {
	struct span_member member;
	struct single_span *single; /* if it is listed; it is then in neither set */
	size_t parts[2];
	size_t samples[2];
};

struct comparison {
	struct explainer *explainer;
	struct span_summary *summary;
	span_cause_vec causes; /* the first are the states, which still hold all their time */
	span_part_vec parts;
	VEC(struct examined) examined;
	sampled_stack_vec stacks;
	struct map stack_index; /* + 1 */
	struct map delays; /* from a cause and a function, to its time in the spans that ran that */
	u64 steps;
};

static void keep_sample(const struct sample *sample, void *context)
{
	struct explainer *explainer = context;
	const struct account *account = &explainer->selection->rec->accounts.at[sample->account];

	if (selection_has_account(explainer->selection, account) &&
	    span_coverage_has(explainer->coverage, account->label.tid, sample->time, sample->time))
		*vec_push(&explainer->samples) =
			(struct kept_sample){ account->label.scope, account->label.tid,
					      sample->time, sample->weight.cpu_ns, sample->stack };
}

static int compare_samples(const void *left, const void *right)
{
	const struct kept_sample *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time);
}

static size_t count_samples_until(const struct comparison *comparison, u32 tid, u64 time)
{
	const struct explainer *explainer = comparison->explainer;
	struct kept_sample wanted = {
		explainer->selection->scopes.at[comparison->summary->group->place], tid,
		.time = time
	};

	return vec_count_leading(each, &explainer->samples, compare_samples(each, &wanted) <= 0);
}

static struct sampled_stack *stack_for(struct comparison *comparison, u32 stack)
{
	if (!map_get(&comparison->stack_index, stack)) {
		*vec_push(&comparison->stacks) = (struct sampled_stack){ .stack = stack };
		map_set(&comparison->stack_index, stack, comparison->stacks.count);
	}
	return &comparison->stacks.at[map_get(&comparison->stack_index, stack) - 1];
}

static void examine(struct comparison *comparison, struct span_member member,
		    struct single_span *single)
{
	const struct span *span = &member.span;
	struct examined examined = { member,
				     single,
				     { comparison->parts.count },
				     { count_samples_until(comparison, span->tid, span->began),
				       count_samples_until(comparison, span->tid,
							   span_end(span)) } };

	if (comparison->steps > MAX_STEPS)
		return;
	comparison->steps += wait_causes_divide(
		comparison->explainer->waits, span, comparison->summary->group->place,
		single ? 1 : member.nr_slow, &comparison->causes, &comparison->parts);
	examined.parts[1] = comparison->parts.count;
	for (size_t i = examined.samples[0]; i < examined.samples[1]; i++, comparison->steps++) {
		const struct kept_sample *sample = &comparison->explainer->samples.at[i];
		struct sample_sums *sums = &stack_for(comparison, sample->stack)->sums;
		struct sample_sum *sum = member.is_typical ? &sums->typical : &sums->slow;

		sum->count += !single;
		sum->weight += sample->weight * (member.nr_slow + member.is_typical);
	}
	*vec_push(&comparison->examined) = examined;
}

static void examine_all(struct comparison *comparison)
{
	struct span_summary *summary = comparison->summary;

	vec_for_each(single, &summary->longest)
		examine(comparison, (struct span_member){ .span = single->span }, single);
	vec_for_each(single, &summary->unfinished)
		examine(comparison, (struct span_member){ .span = single->span }, single);
	comparison->steps = 0;
	vec_for_each(member, &summary->members)
		examine(comparison, *member, NULL);
	wait_causes_describe(comparison->explainer->waits, &comparison->causes);
}

static u64 time_in(struct span_times times, enum span_cause_kind state)
{
	return state == SPAN_CAUSE_RUNNING  ? times.running_ns :
	       state == SPAN_CAUSE_RUNNABLE ? times.runnable_ns :
					      times.blocked_ns;
}

static struct span_times times_of(const struct span *span)
{
	struct span_times times = {};

	span_times_add(&times, span);
	return times;
}

/* Scales the waits of the spans that were looked into, so that they stand for all. */
static void add_up_waits(struct comparison *comparison)
{
	struct span_cause seen[NR_SPAN_STATES] = {}, *causes = comparison->causes.at;

	vec_for_each(examined, &comparison->examined) {
		const struct span_member *member = &examined->member;

		for (enum span_cause_kind state = 0; state < NR_SPAN_STATES; state++) {
			u64 ns = time_in(times_of(&member->span), state);

			seen[state].slow_ns += ns * member->nr_slow;
			seen[state].typical_ns += ns * member->is_typical;
		}
		for (size_t i = examined->parts[0]; i < examined->parts[1]; i++) {
			struct span_part part = comparison->parts.at[i];

			causes[part.cause].slow_ns += part.ns * member->nr_slow;
			causes[part.cause].typical_ns += part.ns * member->is_typical;
		}
	}
	for (size_t i = NR_SPAN_STATES; i < comparison->causes.count; i++) {
		enum span_cause_kind state = span_cause_state(causes[i].kind);

		causes[i].slow_ns =
			scale(causes[i].slow_ns, causes[state].slow_ns, seen[state].slow_ns);
		causes[i].typical_ns = scale(causes[i].typical_ns, causes[state].typical_ns,
					     seen[state].typical_ns);
	}
}

static void add_time(struct map *times, u64 cause, u64 ns)
{
	map_set(times, cause, map_get(times, cause) + ns);
}

/* Fills @times, by cause. A state gets what its causes leave. */
static void divide_span(struct comparison *comparison, const struct examined *examined,
			struct map *times)
{
	const struct kept_sample *samples = comparison->explainer->samples.at;
	const struct span *span = &examined->member.span;
	u64 weight = 0, named[NR_SPAN_STATES] = {};

	for (size_t i = examined->parts[0]; i < examined->parts[1]; i++)
		add_time(times, comparison->parts.at[i].cause, comparison->parts.at[i].ns);
	for (size_t i = examined->samples[0]; i < examined->samples[1]; i++)
		weight += samples[i].weight;
	for (size_t i = examined->samples[0]; i < examined->samples[1]; i++)
		add_time(times, stack_for(comparison, samples[i].stack)->cause,
			 scale(span->running_ns, samples[i].weight, weight));
	map_for_each(slot, times)
		named[span_cause_state(comparison->causes.at[slot->key].kind)] += slot->value;
	for (enum span_cause_kind state = 0; state < NR_SPAN_STATES; state++)
		add_time(times, state,
			 MAX(time_in(times_of(span), state), named[state]) - named[state]);
}

/* What one typical span has of a cause. For a state, that is all of the state. */
static u64 typical_time(const struct comparison *comparison, u32 cause)
{
	return comparison->causes.at[cause].typical_ns / MAX(comparison->summary->slow.count, 1);
}

/* A span that runs for long is also preempted more. This is the function that it ran for so long. */
static u32 long_function(const struct comparison *comparison, const struct map *times,
			 const struct span *span)
{
	map_for_each(slot, times)
		if (comparison->causes.at[slot->key].kind == SPAN_CAUSE_FUNCTION &&
		    slot->value > span->running_ns / 2 &&
		    slot->value > 2 * typical_time(comparison, SPAN_CAUSE_RUNNING))
			return comparison->causes.at[slot->key].site.function;
	return NAME_UNKNOWN;
}

static bool is_delay(const struct comparison *comparison, u32 cause)
{
	return span_cause_state(comparison->causes.at[cause].kind) == SPAN_CAUSE_RUNNABLE;
}

static void note_delays(struct comparison *comparison, const struct map *times, u32 function,
			u64 weight)
{
	map_for_each(slot, times)
		if (function != NAME_UNKNOWN && is_delay(comparison, slot->key))
			add_time(&comparison->delays, slot->key << 32 | function,
				 slot->value * weight);
}

static void name_delays(struct comparison *comparison)
{
	map_for_each(slot, &comparison->delays)
		if (slot->value > comparison->causes.at[slot->key >> 32].slow_ns / 2)
			comparison->causes.at[slot->key >> 32].site.function = (u32)slot->key;
}

static void find_main_cause(struct comparison *comparison, const struct examined *examined)
{
	const struct span_summary *summary = comparison->summary;
	u64 length = examined->member.span.length_ns, most = 0;
	u64 typical = summary->verdict == SPANS_TOO_FEW ?
			      0 :
			      span_times_average(summary->typical).length_ns;
	struct map times = {};
	u32 main = 0, function;

	divide_span(comparison, examined, &times);
	function = long_function(comparison, &times, &examined->member.span);
	note_delays(comparison, &times, function, examined->member.nr_slow);
	map_for_each(slot, &times) {
		u64 added = slot->value - MIN(slot->value, typical_time(comparison, slot->key));

		if (added > most || (added == most && slot->key > main)) {
			most = added;
			main = slot->key;
		}
	}
	if (span_stands_out(length, typical) && most >= (length - typical) / LEAST_OF_SPAN) {
		comparison->causes.at[main].nr_spans += examined->member.nr_slow;
		if (examined->single) {
			examined->single->has_cause = true;
			examined->single->cause = comparison->causes.at[main];
			examined->single->cause.slow_ns = map_get(&times, main);
			examined->single->cause.typical_ns = map_get(&times, main) - most;
			if (is_delay(comparison, main))
				examined->single->cause.site.function = function;
		}
	}
	map_deinit(&times);
}

static int most_added_first(const void *left, const void *right)
{
	const struct span_cause *a = left, *b = right;

	return COMPARE(span_cause_added(b), span_cause_added(a)) ?: COMPARE(b->kind, a->kind);
}

/* The states come last, when the causes that have names have been taken out of them. */
static void rank_causes(struct comparison *comparison)
{
	struct span_summary *summary = comparison->summary;
	struct span_cause *causes = comparison->causes.at;
	u64 added = summary->slow.length_ns -
		    scale(summary->typical.length_ns, summary->slow.count, summary->typical.count);

	summary->added_ns = (s64)added;
	for (struct span_cause *cause = causes + comparison->causes.count; cause-- > causes;) {
		struct span_cause *state = &causes[span_cause_state(cause->kind)];

		cause->percent = 100 * ratio(MAX(span_cause_added(cause), 0), summary->added_ns);
		if (cause->percent < LEAST_PERCENT) {
			state->nr_spans += cause->nr_spans;
			continue;
		}
		*vec_push(&summary->causes) = *cause;
		added -= span_cause_added(cause);
		state->slow_ns -= MIN(state->slow_ns, cause->slow_ns);
		state->typical_ns -= MIN(state->typical_ns, cause->typical_ns);
	}
	summary->other_added_ns = (s64)added;
	vec_sort(&summary->causes, most_added_first);
}

static void explain(struct explainer *explainer, struct span_summary *summary)
{
	struct comparison comparison = { explainer, .summary = summary };
	u64 nr_slow = summary->verdict == SPANS_TOO_FEW ? 0 : summary->slow.count;

	for (enum span_cause_kind state = 0; state < NR_SPAN_STATES; state++)
		*vec_push(&comparison.causes) = (struct span_cause){
			.kind = state,
			.slow_ns = time_in(summary->slow, state),
			.typical_ns = scale(time_in(summary->typical, state), nr_slow,
					    summary->typical.count),
		};
	examine_all(&comparison);
	add_up_waits(&comparison);
	span_functions_find(&explainer->sites,
			    span_kind_name(explainer->selection->rec, summary->group->kind),
			    &comparison.stacks, &comparison.causes);
	vec_for_each(examined, &comparison.examined)
		if (!examined->member.is_typical)
			find_main_cause(&comparison, examined);
	name_delays(&comparison);
	if (summary->verdict == SPANS_COMPARED)
		rank_causes(&comparison);
	vec_deinit(&comparison.causes);
	vec_deinit(&comparison.parts);
	vec_deinit(&comparison.examined);
	vec_deinit(&comparison.stacks);
	map_deinit(&comparison.stack_index);
	map_deinit(&comparison.delays);
}

void span_report_explain(struct span_report *report, const struct span_coverage *coverage)
{
	struct explainer explainer = { report->selection, .coverage = coverage };

	call_sites_init(&explainer.sites, &report->selection->names);
	explainer.waits = wait_causes_create(report->selection, &explainer.sites);
	recording_for_each_sample(report->selection->rec, keep_sample, &explainer);
	vec_sort(&explainer.samples, compare_samples);
	vec_for_each(summary, &report->summaries)
		explain(&explainer, summary);
	vec_deinit(&explainer.samples);
	wait_causes_destroy(explainer.waits);
	call_sites_deinit(&explainer.sites);
}
