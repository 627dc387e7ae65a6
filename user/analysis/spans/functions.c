// SPDX-License-Identifier: GPL-2.0-only
/*
 * The samples make one call tree, whose root is the span's own function. A function is *rare* if
 * typical spans are seldom in it, and the outermost such gets all the time below it. Elsewhere the
 * slow ones run the usual code for longer, and the program's innermost function that has enough
 * evidence, and is not inlined, gets the time.
 */
#include <math.h>

#include "analysis/query/call_tree.h"
#include "analysis/spans/functions.h"

#define LEAST_SAMPLES 5
#define LEAST_DEVIATIONS 2
#define LEAST_OF_RUNNING 0.02
/* A rare function's share of the typical samples is under its share of the slow ones by this much. */
#define RARITY 5

/* The kinds of node, as this tree uses them. */
#define OF_PROGRAM CALL_USER
#define INLINED_IN_PROGRAM CALL_HEADING
#define OF_LIBRARY CALL_NO_CODE

struct node_facts {
	struct sample_sums all;	 /* with what it calls */
	struct sample_sums rest; /* the same, less what other causes have taken */
	u32 main_child;		 /* with three quarters of its slow time, or 0 */
	u32 rarest; /* the program's least typical function along main children, or 0 */
	bool is_rare;
	bool is_under_rare;
	u32 cause;
};

struct finder {
	const struct call_sites *sites;
	const char *span_name;
	u32 own_symbol;		/* of the span's function, if that is on any stack */
	struct map verdicts;	/* by name: 1 if it is not the span's, and 2 if it is */
	struct map outer_names; /* of the functions that call it */
	u32_vec frames;
	struct call_tree tree;
	struct node_facts *facts;
	struct span_cause running;
};

/* Whether @whole is @last, or that after a file, a class or a package. */
static bool ends_in_name(const char *whole, const char *last, size_t length)
{
	size_t before = strlen(whole) - length;

	return strlen(whole) >= length && !strncmp(whole + before, last, length) &&
	       (!before || strchr(":.", whole[before - 1]));
}

static u32 name_at(const struct finder *finder, u32 stack)
{
	return key_frame_value(finder->sites->names, KEY_SYM, stack);
}

static u32 symbol_at(const struct recording *rec, u32 stack)
{
	return rec->frames.at[rec->stacks.at[stack].frame].symbol;
}

static bool is_own_function(struct finder *finder, u32 stack)
{
	struct names *names = finder->sites->names;
	u32 id = name_at(finder, stack), symbol = symbol_at(names->rec, stack);
	const char *name = names_text(names, id), *span = finder->span_name;

	if (!map_get(&finder->verdicts, id)) {
		bool is_own =
			!strstr(span, "..") &&
			(ends_in_name(span, name, strlen(name)) ||
			 ends_in_name(name, span, strlen(span)) ||
			 !strcmp(span, recording_string(names->rec,
							names->rec->symbols.at[symbol].name)));

		map_set(&finder->verdicts, id, 1 + is_own);
		finder->own_symbol = is_own ? symbol : finder->own_symbol;
	}
	return map_get(&finder->verdicts, id) == 2;
}

/* Lists the frames inside the span's function, from the inside out. Returns its own, or 0. */
static u32 list_frames(struct finder *finder, u32 stack)
{
	const struct recording *rec = finder->sites->names->rec;

	finder->frames.count = 0;
	for (; stack && !is_own_function(finder, stack); stack = rec->stacks.at[stack].caller)
		*vec_push(&finder->frames) = stack;
	return stack;
}

static void note_outer_names(struct finder *finder, u32 stack)
{
	const struct recording *rec = finder->sites->names->rec;

	for (stack = list_frames(finder, stack); stack; stack = rec->stacks.at[stack].caller)
		map_set(&finder->outer_names, name_at(finder, stack), 1);
}

/* For a span in the kernel or the C library, that counts as the program. */
static bool is_of_program(const struct finder *finder, u32 stack)
{
	const struct recording *rec = finder->sites->names->rec;
	const struct symbol *own = &rec->symbols.at[finder->own_symbol];
	const struct symbol *symbol = &rec->symbols.at[symbol_at(rec, stack)];

	return call_sites_is_of_program(rec, symbol) ||
	       (own->name && symbol->dso == own->dso && !call_sites_is_of_program(rec, own));
}

static enum call_kind kind_of(const struct finder *finder, u32 stack)
{
	const struct recording *rec = finder->sites->names->rec;

	if (!is_of_program(finder, stack))
		return OF_LIBRARY;
	return rec->frames.at[rec->stacks.at[stack].frame].flags & FRAME_INLINED ?
		       INLINED_IN_PROGRAM :
		       OF_PROGRAM;
}

/* After a tail call, a stack has the callers of the span's function, and not that itself. */
static u32 node_of(struct finder *finder, u32 stack)
{
	u32_vec *frames = &finder->frames;
	u32 node = 0;

	if (!list_frames(finder, stack))
		while (frames->count && map_get(&finder->outer_names,
						name_at(finder, frames->at[frames->count - 1])))
			frames->count--;
	while (frames->count) {
		u32 frame = frames->at[--frames->count];

		node = call_tree_child(&finder->tree, node, name_at(finder, frame),
				       kind_of(finder, frame));
	}
	return node;
}

static void add_sums(struct sample_sums *sum, const struct sample_sums *more)
{
	sum->slow.count += more->slow.count;
	sum->slow.weight += more->slow.weight;
	sum->typical.count += more->typical.count;
	sum->typical.weight += more->typical.weight;
}

static struct span_cause times_of(const struct finder *finder, const struct sample_sums *sums)
{
	const struct sample_sums *all = &finder->facts->all;

	return (struct span_cause){
		.slow_ns = scale(finder->running.slow_ns, sums->slow.weight, all->slow.weight),
		.typical_ns = scale(finder->running.typical_ns, sums->typical.weight,
				    all->typical.weight),
	};
}

/* The error of a time that rests on n samples is 1/sqrt(n) of it. No sample counts as one. */
static bool has_evidence(const struct finder *finder, const struct sample_sums *sums)
{
	struct span_cause times = times_of(finder, sums);
	double added = (double)span_cause_added(&times);
	double typical_sample_ns =
		ratio(finder->running.typical_ns, MAX(finder->facts->all.typical.count, 1));

	return sums->slow.count >= LEAST_SAMPLES &&
	       added >= LEAST_OF_RUNNING * (double)finder->running.slow_ns &&
	       added >= LEAST_DEVIATIONS *
				hypot((double)times.slow_ns / sqrt((double)sums->slow.count),
				      typical_sample_ns * sqrt((double)sums->typical.count + 1));
}

static bool is_program_node(const struct finder *finder, u32 node)
{
	return finder->tree.nodes.at[node].kind != OF_LIBRARY;
}

static u64 nr_typical(const struct finder *finder, u32 node)
{
	return finder->facts[node].all.typical.count;
}

static void sum_up(struct finder *finder)
{
	const struct call_node *nodes = finder->tree.nodes.at;
	struct node_facts *facts = finder->facts;

	for (u32 node = finder->tree.nodes.count; --node;)
		add_sums(&facts[nodes[node].parent].all, &facts[node].all);
	for (u32 node = finder->tree.nodes.count; --node;) {
		struct node_facts *parent = &facts[nodes[node].parent];
		u32 rarest = facts[node].rarest;

		if (facts[node].all.slow.weight <= parent->all.slow.weight / 4 * 3)
			continue;
		if (is_program_node(finder, node) &&
		    (!rarest || nr_typical(finder, node) <= nr_typical(finder, rarest)))
			rarest = node;
		parent->main_child = node;
		parent->rarest = rarest;
	}
}

/* It gives way to a function inside it that has most of its time, and makes a better answer. */
static bool is_rare(const struct finder *finder, u32 node)
{
	const struct node_facts *facts = &finder->facts[node];
	double expected = (double)nr_typical(finder, 0) *
			  ratio(facts->all.slow.weight, finder->facts->all.slow.weight);
	u64 seen = nr_typical(finder, node);

	if (facts->rarest && (!is_program_node(finder, node) ||
			      (seen >= 2 && nr_typical(finder, facts->rarest) <= seen / 2)))
		return false;
	return expected >= LEAST_SAMPLES && (double)seen <= expected / RARITY &&
	       has_evidence(finder, &facts->all);
}

static u32 name_of(const struct finder *finder, u32 node)
{
	return node ? finder->tree.nodes.at[node].name :
		      names_symbol(finder->sites->names, finder->own_symbol);
}

static u32 caller_of(const struct finder *finder, u32 node)
{
	if (!node)
		return NAME_UNKNOWN;
	do
		node = finder->tree.nodes.at[node].parent;
	while (node && finder->tree.nodes.at[node].kind != OF_PROGRAM);
	return name_of(finder, node);
}

static u32 callee_of(const struct finder *finder, u32 node)
{
	const struct node_facts *facts = finder->facts;
	u32 callee = NAME_UNKNOWN;

	for (u32 at = facts[node].main_child;
	     at && facts[at].all.slow.weight > facts[node].all.slow.weight / 2;
	     at = facts[at].main_child)
		if (is_program_node(finder, at) && name_of(finder, at) != name_of(finder, node))
			callee = name_of(finder, at);
	return callee;
}

/* A function that is called from several places is one cause. */
static u32 add_cause(const struct finder *finder, u32 node, span_cause_vec *causes)
{
	const struct node_facts *facts = &finder->facts[node];
	struct span_cause times = times_of(finder, &facts->rest), *cause = causes->at;
	u32 name = name_of(finder, node);

	while (cause < causes->at + causes->count &&
	       (cause->kind != SPAN_CAUSE_FUNCTION || cause->site.function != name))
		cause++;
	if (cause == causes->at + causes->count) {
		cause = vec_push(causes);
		*cause = (struct span_cause){ SPAN_CAUSE_FUNCTION, .site.function = name };
	}
	if (times.slow_ns > cause->slow_ns) {
		cause->site.caller = caller_of(finder, node);
		cause->callee = facts->rest.slow.weight == facts->all.slow.weight ?
					callee_of(finder, node) :
					NAME_UNKNOWN;
	}
	cause->slow_ns += times.slow_ns;
	cause->typical_ns += times.typical_ns;
	cause->nr_samples += facts->rest.slow.count;
	return cause - causes->at;
}

static bool is_cause(const struct finder *finder, u32 node)
{
	const struct node_facts *facts = &finder->facts[node];

	if (facts->is_rare || facts->is_under_rare)
		return facts->is_rare;
	return (node ? finder->tree.nodes.at[node].kind == OF_PROGRAM : finder->own_symbol != 0) &&
	       has_evidence(finder, &facts->rest);
}

static void find_causes(struct finder *finder, span_cause_vec *causes)
{
	const struct call_node *nodes = finder->tree.nodes.at;
	struct node_facts *facts = finder->facts;
	u32 count = finder->tree.nodes.count;

	for (u32 node = 1; node < count; node++) {
		const struct node_facts *parent = &facts[nodes[node].parent];

		facts[node].is_under_rare = parent->is_rare || parent->is_under_rare;
		facts[node].is_rare = !facts[node].is_under_rare && is_rare(finder, node);
	}
	for (u32 node = count; node--;) {
		if (is_cause(finder, node))
			facts[node].cause = add_cause(finder, node, causes);
		else if (node)
			add_sums(&facts[nodes[node].parent].rest, &facts[node].rest);
	}
	for (u32 node = 1; node < count; node++)
		facts[node].cause = facts[node].cause ?: facts[nodes[node].parent].cause;
}

void span_functions_find(const struct call_sites *sites, const char *span_name,
			 sampled_stack_vec *stacks, span_cause_vec *causes)
{
	struct finder finder = { sites, span_name, .running = causes->at[SPAN_CAUSE_RUNNING] };
	auto_free u32 *nodes = xcalloc_array(stacks->count, sizeof(u32));

	call_tree_init(&finder.tree, sites->names, MERGE_BY_NAME, 0);
	vec_for_each(each, stacks)
		note_outer_names(&finder, each->stack);
	for (size_t i = 0; i < stacks->count; i++)
		nodes[i] = node_of(&finder, stacks->at[i].stack);
	finder.facts = xcalloc_array(finder.tree.nodes.count, sizeof(*finder.facts));
	for (size_t i = 0; i < stacks->count; i++) {
		add_sums(&finder.facts[nodes[i]].all, &stacks->at[i].sums);
		add_sums(&finder.facts[nodes[i]].rest, &stacks->at[i].sums);
	}
	sum_up(&finder);
	find_causes(&finder, causes);
	for (size_t i = 0; i < stacks->count; i++)
		stacks->at[i].cause = finder.facts[nodes[i]].cause;
	free(finder.facts);
	call_tree_deinit(&finder.tree);
	vec_deinit(&finder.frames);
	map_deinit(&finder.verdicts);
	map_deinit(&finder.outer_names);
}
