// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/routines.h"
#include "util/text.h"

#define MAX_TYPOS 3

/* A binary that is opened twice has each of its symbols twice. */
struct identity {
	u64 address;
	u32 scope;
	u32 name;
	u32 path;
	u32 build_id;
};

struct search {
	struct selection *selection;
	const char *name;
	bool inlined;
	struct interner identities;
	routine_vec *routines;
};

static const struct frame *frame_at(const struct recording *rec, u32 stack)
{
	return &rec->frames.at[rec->stacks.at[stack].frame];
}

static u32 own_stack(const struct recording *rec, const struct slice *slice)
{
	return key_list_own_stack(&(struct key_list){ { KEY_SYM }, 1 }, rec, slice->stack);
}

static struct identity identity_of(const struct recording *rec, u32 scope, u32 id)
{
	const struct symbol *symbol = &rec->symbols.at[id];
	const struct dso *dso = &rec->dsos.at[symbol->dso];

	return (struct identity){ symbol->address, scope, symbol->name, dso->path, dso->build_id };
}

bool routine_holds(const struct routine *routine, const struct recording *rec,
		   const struct slice *slice, u64 *address)
{
	const struct frame *frame = frame_at(rec, own_stack(rec, slice));
	struct identity theirs = identity_of(rec, slice->account->label.scope, frame->symbol);
	struct identity ours = identity_of(rec, routine->scope, routine->symbol);

	*address = ours.address + frame->offset;
	return slice->stack && !memcmp(&ours, &theirs, sizeof(ours));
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

static bool is_wanted(struct search *search, const struct slice *slice, u32 own)
{
	struct names *names = &search->selection->names;
	const struct recording *rec = names->rec;
	u32 symbol = frame_at(rec, own)->symbol;

	if (!search->name)
		return *recording_string(rec, rec->dsos.at[rec->symbols.at[symbol].dso].path) ==
		       '/';
	if (!search->inlined)
		return is_called(names, symbol, search->name);
	for (u32 stack = slice->stack; stack != own; stack = rec->stacks.at[stack].caller)
		if (is_called(names, frame_at(rec, stack)->symbol, search->name))
			return true;
	return false;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct search *search = context;
	const struct recording *rec = search->selection->rec;
	u32 own = own_stack(rec, slice), scope = slice->account->label.scope, index;
	const struct frame *frame = frame_at(rec, own);
	struct identity identity = identity_of(rec, scope, frame->symbol);
	struct routine *routine;
	bool added;

	if (!own || !is_wanted(search, slice, own))
		return;
	index = interner_add(&search->identities, &identity, sizeof(identity), &added);
	if (added)
		*vec_push(search->routines) = (struct routine){
			.scope = scope,
			.symbol = frame->symbol,
			.name = names_symbol(&search->selection->names, frame->symbol),
			.hosts = search->inlined,
		};
	routine = &search->routines->at[index];
	weight_add(&routine->measure.weight, slice->weight);
	routine->nr_samples += !slice->continues;
	routine->last_address = MAX(routine->last_address, identity.address + frame->offset);
}

static int hottest_first(const void *left, const void *right)
{
	const struct routine *a = left, *b = right;

	return weight_compare(b->measure.weight, a->measure.weight) ?:
								      COMPARE(a->symbol, b->symbol);
}

static void find(struct search search)
{
	const struct recording *rec = search.selection->rec;

	selection_for_each_slice(search.selection, add_slice, &search);
	interner_deinit(&search.identities);
	vec_for_each(routine, search.routines)
		routine->measure =
			measure_in(rec, &rec->scopes.at[routine->scope], routine->measure.weight);
	vec_sort(search.routines, hottest_first);
}

static struct error *not_found(struct selection *selection, const char *name)
{
	struct error *error = error_create("no sample is in a function called '%s'", name);
	routine_vec all = {};

	find((struct search){ .selection = selection, .routines = &all });
	vec_for_each(routine, &all) {
		const char *text = names_text(&selection->names, routine->name);

		if (!error->remedy &&
		    (strstr(text, name) ||
		     text_distance(text, name) <= MIN(strlen(name) / 2, MAX_TYPOS)))
			error = error_remedy(error, "did you mean: %s", text);
	}
	vec_deinit(&all);
	return error->remedy ? error : error_remedy(error, "list them with: wplat report -s sym");
}

struct error *routines_find(struct selection *selection, const char *name, routine_vec *routines)
{
	find((struct search){ selection, name, false, {}, routines });
	if (!routines->count && name)
		find((struct search){ selection, name, true, {}, routines });
	if (routines->count)
		return NULL;
	return name ? not_found(selection, name) :
		      error_remedy(error_create("no sample is in a program or a library"),
				   "see where they are with: wplat report -s dso");
}
