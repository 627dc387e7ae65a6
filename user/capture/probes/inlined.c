// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "capture/probes/inlined.h"
#include "capture/probes/names.h"
#include "util/demangle.h"

#define MAX_CALLERS 6
#define MAX_NESTING 128
#define MAX_GO_BYTES (64 << 10)
#define GO_STRIDE 3

struct search {
	struct code_file *file;
	const char *typed;
	char *word;
	u64 deadline;
	struct interner seen;
	char *callers;
};

static bool is_over(const struct search *search)
{
	return interner_count(&search->seen) > MAX_CALLERS || clock_now() > search->deadline;
}

static bool is_wanted(const struct search *search, const char *name)
{
	return name && strstr(name, search->word) && name_matches(search->typed, name);
}

/* A function's own head and cold parts are not its callers. */
static void add_caller(struct search *search, u64 address)
{
	u64 start;
	const char *symbol = binary_function(search->file->binary, address, &start);
	auto_free char *base = symbol ? xstrndup_text(symbol, symbol_base_length(symbol)) : NULL;
	auto_free char *name = base && !is_wanted(search, base) ? demangle(base) : NULL;
	bool added = false;

	if (name && interner_count(&search->seen) <= MAX_CALLERS)
		interner_add(&search->seen, name, strlen(name), &added);
	if (added)
		list_append(&search->callers, ", ",
			    interner_count(&search->seen) > MAX_CALLERS ? "and more" : name);
}

static void check_entry(struct search *search, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	const char *name;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return;
	name = dwarf_text(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
		       dwarf_text(dwarf_attr_integrate(die, DW_AT_name, &attribute));
	if (is_wanted(search, name) && dwarf_ranges(die, 0, &base, &start, &end) > 0)
		add_caller(search, start);
}

static bool may_hold_code(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
	       tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
}

static void search_unit(struct search *search, Dwarf_Die *unit)
{
	Dwarf_Die path[MAX_NESTING];
	int depth = dwarf_child(unit, path) ? -1 : 0;

	while (depth >= 0 && (depth || !is_over(search))) {
		check_entry(search, &path[depth]);
		if (depth + 1 < MAX_NESTING && may_hold_code(&path[depth]) &&
		    !dwarf_child(&path[depth], &path[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]))
			depth--;
	}
}

/* Go's own table outlives stripping. The linker puts the program's own packages last. */
static void search_go(struct search *search)
{
	struct go_table *table = &search->file->binary->go;
	source_place_vec places = {};
	struct go_function function;

	if (!table->count ||
	    !memmem(table->names.at, table->names.left, search->word, strlen(search->word)))
		return;
	for (size_t i = table->count;
	     i-- && !is_over(search) && go_table_function(table, i, &function);)
		for (u32 at = 0; at < MIN(function.size, MAX_GO_BYTES) &&
				 go_table_places(table, function.start + at, &places);
		     at += GO_STRIDE)
			vec_for_each(place, &places)
				if (is_wanted(search, place->function))
					add_caller(search, function.start);
	vec_deinit(&places);
}

char *inlined_into(struct code_file *file, const char *typed, u64 address, u64 patience_ns)
{
	struct search search = { .file = file,
				 .typed = typed,
				 .word = name_last_word(typed),
				 .deadline = clock_now() + patience_ns };
	struct lines *lines = &file->binary->lines;
	const struct function *range = function_table_find(&lines->ranges, address);

	if (range)
		search_unit(&search, &lines->units.at[range->owner].die);
	vec_for_each(unit, &lines->units)
		if (!range || unit != &lines->units.at[range->owner])
			search_unit(&search, &unit->die);
	if (!address && !lines->units.count)
		search_go(&search);
	interner_deinit(&search.seen);
	free(search.word);
	return search.callers;
}
