// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/functions.h"
#include "util/text.h"

#define MAX_TYPOS 3

/* A binary that is opened twice has each of its symbols twice. */
struct identity {
	u64 address;
	u32 place;
	u32 name;
	u32 path;
	u32 build_id;
};

struct search {
	struct selection *selection;
	const struct table *stacks;
	const char *name;
	bool inlined;
	struct interner identities;
	sampled_function_vec *functions;
};

static const struct frame *frame_at(const struct recording *rec, u32 stack)
{
	return &rec->frames.at[rec->stacks.at[stack].frame];
}

void sampled_functions_query(struct table *stacks, struct selection *selection)
{
	struct query query = { SOURCE_ON_CPU,
			       { { KEY_STACK }, 1 },
			       .metrics = metrics_recorded(metrics_of_reports(), selection->rec) };

	table_init_from(stacks, selection, &query);
}

static struct identity identity_of(const struct recording *rec, u32 place, u32 id)
{
	const struct symbol *symbol = &rec->symbols.at[id];
	const struct dso *dso = &rec->dsos.at[symbol->dso];

	return (struct identity){ symbol->address, place, symbol->name, dso->path, dso->build_id };
}

bool sampled_function_holds(const struct sampled_function *function, const struct table *stacks,
			    u32 row, u64 *address)
{
	const struct recording *rec = stacks->names->rec;
	const struct frame *frame =
		frame_at(rec, stack_without_inlined(rec, table_stack(stacks, row)));
	struct identity theirs = identity_of(rec, table_labels(stacks, row)->place, frame->symbol);
	struct identity ours = identity_of(rec, function->place, function->symbol);

	*address = ours.address + frame->offset;
	return table_stack(stacks, row) && !memcmp(&ours, &theirs, sizeof(ours));
}

/* As a report shows it, or mangled, or without its parameters or a suffix such as .isra.0. */
static bool is_called(struct names *names, u32 symbol, const char *typed)
{
	u32 name = names_symbol(names, symbol);
	const char *shown = names_text(names, name);
	size_t length = strlen(typed);

	return (!strncmp(shown, typed, length) && strchr("(.", shown[length]) &&
		(!shown[length] || names->rec->symbols.at[symbol].name)) ||
	       !strcmp(recording_string(names->rec, names->rec->symbols.at[symbol].name), typed);
}

static bool is_wanted(struct search *search, u32 innermost, u32 own)
{
	struct names *names = &search->selection->names;
	const struct recording *rec = names->rec;
	u32 symbol = frame_at(rec, own)->symbol;

	if (!search->name)
		return *recording_string(rec, rec->dsos.at[rec->symbols.at[symbol].dso].path) ==
		       '/';
	if (!search->inlined)
		return is_called(names, symbol, search->name);
	for (u32 stack = innermost; stack != own; stack = rec->stacks.at[stack].caller)
		if (is_called(names, frame_at(rec, stack)->symbol, search->name))
			return true;
	return false;
}

static void add_row(struct search *search, u32 row)
{
	const struct recording *rec = search->selection->rec;
	u32 stack = table_stack(search->stacks, row), own = stack_without_inlined(rec, stack);
	u32 place = table_labels(search->stacks, row)->place, index;
	struct costs costs = table_costs(search->stacks, row);
	const struct frame *frame = frame_at(rec, own);
	struct identity identity = identity_of(rec, place, frame->symbol);
	struct sampled_function *function;
	bool added;

	if (!own || !is_wanted(search, stack, own))
		return;
	index = interner_add(&search->identities, &identity, sizeof(identity), &added);
	if (added)
		*vec_push(search->functions) = (struct sampled_function){
			.place = place,
			.symbol = frame->symbol,
			.name = names_symbol(&search->selection->names, frame->symbol),
			.hosts = search->inlined,
		};
	function = &search->functions->at[index];
	costs_add(&function->measure.cost, &costs);
	function->last_address = MAX(function->last_address, identity.address + frame->offset);
}

static int hottest_first(const void *left, const void *right)
{
	const struct sampled_function *a = left, *b = right;

	return costs_compare(&b->measure.cost, &a->measure.cost) ?: COMPARE(a->symbol, b->symbol);
}

static void find(struct search search)
{
	for (u32 row = 0; row < search.stacks->rows.count; row++)
		add_row(&search, row);
	interner_deinit(&search.identities);
	vec_for_each(function, search.functions)
		function->measure =
			measure_at(search.selection, function->place, function->measure.cost);
	vec_sort(search.functions, hottest_first);
}

static struct error *not_found(struct selection *selection, const struct table *stacks,
			       const char *name)
{
	struct error *error = error_create("no sample is in a function called '%s'", name);
	sampled_function_vec all = {};

	find((struct search){ selection, stacks, .functions = &all });
	vec_for_each(function, &all) {
		const char *text = names_text(&selection->names, function->name);

		if (!error->remedy &&
		    (strstr(text, name) ||
		     text_distance(text, name) <= MIN(strlen(name) / 2, MAX_TYPOS)))
			error = error_remedy(error, "did you mean: %s", text);
	}
	vec_deinit(&all);
	return error->remedy ? error : error_remedy(error, "list them with: wplat report -s sym");
}

struct error *sampled_functions_find(struct selection *selection, const struct table *stacks,
				     const char *name, sampled_function_vec *functions)
{
	find((struct search){ selection, stacks, name, false, {}, functions });
	if (!functions->count && name)
		find((struct search){ selection, stacks, name, true, {}, functions });
	if (functions->count)
		return NULL;
	return name ? not_found(selection, stacks, name) :
		      error_remedy(error_create("no sample is in a program or a library"),
				   "see where they are with: wplat report -s dso");
}
