// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/lines.h"

/* Code that the linker threw away keeps its entries, at address 0. */
static void add_ranges(struct function_table *table, Dwarf_Die *die, u32 owner)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			*vec_push(&table->functions) = (struct function){ .start = start,
									  .size = end - start,
									  .owner = owner };
}

/* Not from .debug_aranges, which clang leaves out. */
void lines_init(struct lines *lines, Dwarf *dwarf)
{
	Dwarf_Die die;

	*lines = (struct lines){};
	for (Dwarf_CU *unit = NULL;
	     dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
		add_ranges(&lines->ranges, &die, lines->units.count);
		*vec_push(&lines->units) = (struct unit){ .die = die };
	}
	function_table_sort(&lines->ranges);
}

void lines_deinit(struct lines *lines)
{
	vec_for_each(unit, &lines->units) {
		function_table_deinit(&unit->ranges);
		vec_deinit(&unit->functions);
	}
	vec_deinit(&lines->units);
	function_table_deinit(&lines->ranges);
}

static int list_function(Dwarf_Die *die, void *context)
{
	struct unit *unit = context;
	size_t before = unit->ranges.functions.count;

	add_ranges(&unit->ranges, die, unit->functions.count);
	if (unit->ranges.functions.count > before)
		*vec_push(&unit->functions) = *die;
	return DWARF_CB_OK;
}

/* dwarf_getscopes() would search the whole unit again for each address. */
static Dwarf_Die *function_at(struct unit *unit, u64 address)
{
	const struct function *range;

	if (!unit->listed) {
		dwarf_getfuncs(&unit->die, list_function, unit, 0);
		function_table_sort(&unit->ranges);
		unit->listed = true;
	}
	range = function_table_find(&unit->ranges, address);
	return range ? &unit->functions.at[range->owner] : NULL;
}

static bool descend(Dwarf_Die *die, u64 address)
{
	for (int status = dwarf_child(die, die); !status; status = dwarf_siblingof(die, die)) {
		int tag = dwarf_tag(die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(die, address) > 0)
			return true;
	}
	return false;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
		       dwarf_diename(die)						   ?:
		       "[unknown]";
}

static void note_call(struct unit *unit, Dwarf_Die *inlined, struct source_place *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL))
		return;
	caller->file = dwarf_filesrc(files, file, NULL, NULL);
	caller->line = line;
}

static void add_inlined(struct unit *unit, Dwarf_Die die, u64 address, source_place_vec *places)
{
	for (int depth = 0; depth < MAX_INLINE_DEPTH && descend(&die, address); depth++) {
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		note_call(unit, &die, &places->at[places->count - 1]);
		*vec_push(places) = (struct source_place){ .function = name_of(&die) };
	}
}

void lines_find(struct lines *lines, u64 address, source_place_vec *places)
{
	const struct function *range = function_table_find(&lines->ranges, address);
	struct unit *unit = range ? &lines->units.at[range->owner] : NULL;
	Dwarf_Die *function = unit ? function_at(unit, address) : NULL;
	Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
	int number;

	places->count = 0;
	*vec_push(places) = (struct source_place){};
	if (function)
		add_inlined(unit, *function, address, places);
	if (line && !dwarf_lineno(line, &number)) {
		places->at[places->count - 1].file = dwarf_linesrc(line, NULL, NULL);
		places->at[places->count - 1].line = number;
	}
}
