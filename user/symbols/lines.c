// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/lines.h"
#include "symbols/split_unit.h"

/* Entries can share one list, so without a limit a small file could make a vast table. */
#define MAX_RANGES (1 << 22)

#define for_each_range(unit, die, start, end)                                                \
	for (Dwarf_Addr at_ = 0, base_, start, end;                                          \
	     (ptrdiff_t)(at_ = split_unit_ranges((unit)->split, die, (ptrdiff_t)at_, &base_, \
						 &(start), &(end))) > 0;)

/* Code that the linker threw away keeps its entries, at address 0. */
static void add_ranges(struct function_table *table, struct unit *unit, Dwarf_Die *die, u32 owner)
{
	for_each_range(unit, die, start, end) {
		if (table->functions.count == MAX_RANGES)
			return;
		if (start <= 1)
			unit->discarded_end = MAX(unit->discarded_end, end);
		else if (start < end)
			*vec_push(&table->functions) = (struct function){ .start = start,
									  .size = end - start,
									  .owner = owner };
	}
}

/* libdw reads a unit's folder by itself, to make the paths of its files. */
static bool has_endless_folder(Dwarf_Die *unit)
{
	Dwarf_Attribute room, *folder = dwarf_attr(unit, DW_AT_comp_dir, &room);

	return dwarf_formstring(folder) && !dwarf_text(folder);
}

/* Not from .debug_aranges, which clang leaves out. */
void lines_init(struct lines *lines, struct debug_info *info)
{
	Dwarf_Die die;

	*lines = (struct lines){ .info = info };
	for (Dwarf_CU *at = NULL;
	     info->dwarf && !dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &die, NULL);) {
		struct unit unit = { .die = die };

		if (!die.addr || has_endless_folder(&die))
			continue;
		add_ranges(&lines->ranges, &unit, &die, lines->units.count);
		*vec_push(&lines->units) = unit;
	}
	function_table_sort(&lines->ranges);
}

void lines_deinit(struct lines *lines)
{
	vec_for_each(unit, &lines->units) {
		split_unit_destroy(unit->split);
		function_table_deinit(&unit->ranges);
		vec_deinit(&unit->functions);
	}
	vec_deinit(&lines->units);
	function_table_deinit(&lines->ranges);
	dwarf_names_deinit(&lines->names);
}

static int list_function(Dwarf_Die *die, void *context)
{
	struct unit *unit = context;
	size_t before = unit->ranges.functions.count;

	add_ranges(&unit->ranges, unit, die, unit->functions.count);
	if (unit->ranges.functions.count > before)
		*vec_push(&unit->functions) = *die;
	return DWARF_CB_OK;
}

/* dwarf_getscopes() would search the whole unit again for each address. */
static void list_unit(struct lines *lines, struct unit *unit)
{
	if (unit->listed)
		return;
	unit->split = split_unit_create(lines->info, &unit->die);
	dwarf_getfuncs(unit->split ? &unit->split->die : &unit->die, list_function, unit, 0);
	function_table_sort(&unit->ranges);
	unit->listed = true;
}

/* From here on, addresses are DWARF's own. */
static struct unit *unit_at(struct lines *lines, u64 address)
{
	const struct function *range = function_table_find(&lines->ranges, address);

	if (!range)
		return NULL;
	list_unit(lines, &lines->units.at[range->owner]);
	return &lines->units.at[range->owner];
}

static bool covers(const struct unit *unit, Dwarf_Die *die, u64 address)
{
	for_each_range(unit, die, start, end)
		if (start <= address && address < end)
			return true;
	return false;
}

static bool descend(const struct unit *unit, Dwarf_Die *die, u64 address)
{
	for (int status = dwarf_child(die, die); !status; status = dwarf_siblingof(die, die)) {
		int tag = dwarf_tag(die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    covers(unit, die, address))
			return true;
	}
	return false;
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

/* Returns false at a function whose name is in a file that was not found. */
static bool add_inlined(struct lines *lines, struct unit *unit, Dwarf_Die die, u64 address,
			source_place_vec *places)
{
	for (int depth = 0; depth < MAX_INLINE_DEPTH && descend(unit, &die, address); depth++) {
		const char *name;

		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		note_call(unit, &die, &places->at[places->count - 1]);
		name = dwarf_names_get(&lines->names, &die);
		if (!name)
			return false;
		*vec_push(places) = (struct source_place){ .function = name };
	}
	return true;
}

void lines_find(struct lines *lines, u64 address, source_place_vec *places)
{
	u64 own = address - lines->info->bias;
	struct unit *unit = unit_at(lines, own);
	const struct function *range = unit ? function_table_find(&unit->ranges, own) : NULL;
	Dwarf_Line *line;
	int number;

	places->count = 0;
	*vec_push(places) = (struct source_place){};
	if (range && !add_inlined(lines, unit, unit->functions.at[range->owner], own, places))
		return;
	/* libdw sorts the rows of discarded code in among the others. */
	line = unit && own >= unit->discarded_end ? dwarf_getsrc_die(&unit->die, own) : NULL;
	if (line && !dwarf_lineno(line, &number)) {
		places->at[places->count - 1].file = dwarf_linesrc(line, NULL, NULL);
		places->at[places->count - 1].line = number;
	}
}

const char *lines_function(struct lines *lines, u64 address, struct function *part)
{
	u64 own = address - lines->info->bias;
	struct unit *unit = unit_at(lines, own);
	const struct function *range = unit ? function_table_find(&unit->ranges, own) : NULL;

	if (!range)
		return NULL;
	*part = (struct function){ .start = range->start + lines->info->bias, .size = range->size };
	return dwarf_names_get(&lines->names, &unit->functions.at[range->owner]);
}

/* A function in several parts starts with the first that is listed. */
void lines_list_functions(struct lines *lines, u64_vec *starts)
{
	vec_for_each(unit, &lines->units) {
		list_unit(lines, unit);
		vec_for_each(function, &unit->functions) {
			for_each_range(unit, function, start, end) {
				*vec_push(starts) = start + lines->info->bias;
				break;
			}
		}
	}
}

const char *lines_folder(struct lines *lines, u64 address)
{
	struct unit *unit = unit_at(lines, address - lines->info->bias);
	Dwarf_Attribute attribute;

	return unit ? dwarf_text(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute)) : NULL;
}
