// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/split_unit.h"
#include "util/file.h"

#define MAX_COLUMNS 16
#define RANGE_LISTS_HEADER_BYTES 12

struct wanted {
	const struct debug_info *info;
	Dwarf_Die *skeleton;
	u64 id;
	struct split_unit *unit;
};

/* DWARF 4 has these attributes as GNU's extensions. */
static Dwarf_Attribute *either(Dwarf_Die *die, u32 name, u32 gnu_name, Dwarf_Attribute *room)
{
	return dwarf_attr(die, name, room) ?: dwarf_attr(die, gnu_name, room);
}

/* The binary's own section, from where the skeleton says that its part starts. */
static struct cursor part_of(const struct wanted *wanted, enum dwarf_section section, u32 name,
			     u32 gnu_name)
{
	struct cursor bytes = wanted->info->main.sections.of[section];
	Dwarf_Attribute attribute;
	Dwarf_Word start;

	if (!dwarf_formudata(either(wanted->skeleton, name, gnu_name, &attribute), &start))
		cursor_take(&bytes, start);
	return bytes;
}

/* With the binary's addresses and ranges beside them, libdw reads @sections as a whole unit's. */
static bool open_unit(const struct wanted *wanted, struct dwarf_sections sections)
{
	struct split_unit *unit = wanted->unit;

	sections.of[DEBUG_ADDR] = part_of(wanted, DEBUG_ADDR, DW_AT_addr_base, DW_AT_GNU_addr_base);
	sections.of[DEBUG_RANGES] =
		part_of(wanted, DEBUG_RANGES, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base);
	unit->range_lists = sections.of[DEBUG_RNGLISTS];
	unit->dwarf = dwarf_view_create(&sections);
	for (Dwarf_CU *at = NULL;
	     unit->dwarf && !dwarf_get_units(unit->dwarf, at, &at, NULL, NULL, NULL, NULL);) {
		uint64_t id;
		u8 type;

		if (!dwarf_cu_info(at, &unit->version, &type, &unit->die, NULL, &id, NULL, NULL) &&
		    type == DW_UT_split_compile && id == wanted->id)
			return true;
	}
	dwarf_view_destroy(unit->dwarf);
	unit->dwarf = NULL;
	return false;
}

static u32 u32_at(struct cursor words, u64 index)
{
	cursor_take(&words, index * sizeof(u32));
	return cursor_u32(&words);
}

/* Version 2 of the index is GNU's, where column 8 holds macros. */
static int section_of_column(u32 column, u32 version)
{
	switch (column) {
	case 1:
		return DEBUG_INFO;
	case 3:
		return DEBUG_ABBREV;
	case 6:
		return DEBUG_STR_OFFSETS;
	case 8:
		return version == 5 ? DEBUG_RNGLISTS : -1;
	default:
		return -1;
	}
}

/* A package's index is a hash table of ids, and for each unit a row of offsets and one of sizes. */
static bool find_in_package(const struct dwarf_sections *package, u64 id,
			    struct dwarf_sections *found)
{
	struct cursor index = package->of[DEBUG_CU_INDEX];
	u32 version = cursor_u32(&index), columns = cursor_u32(&index);
	u64 units = cursor_u32(&index), slots = cursor_u32(&index), row = 0;
	struct cursor ids = cursor_take(&index, slots * sizeof(u64));
	struct cursor rows = cursor_take(&index, slots * sizeof(u32));

	if (index.failed || columns > MAX_COLUMNS || (version != 2 && version != 5))
		return false;
	for (u64 tried = 0, slot = id; tried < slots; tried++, slot += id >> 32 | 1) {
		slot &= slots - 1;
		row = u32_at(rows, slot);
		if (!row || (u32_at(ids, 2 * slot) | (u64)u32_at(ids, 2 * slot + 1) << 32) == id)
			break;
	}
	*found = (struct dwarf_sections){ .header = package->header,
					  .of[DEBUG_STR] = package->of[DEBUG_STR] };
	for (u32 column = 0; row && column < columns; column++) {
		int section = section_of_column(u32_at(index, column), version);
		struct cursor bytes;

		if (section < 0)
			continue;
		bytes = package->of[section];
		cursor_take(&bytes, u32_at(index, row * columns + column));
		found->of[section] =
			cursor_take(&bytes, u32_at(index, (units + row) * columns + column));
	}
	return row;
}

static bool is_package(Elf *elf, void *context)
{
	GElf_Shdr unused;

	return elf_find_section(elf, ".debug_cu_index", &unused);
}

static bool open_in_package(struct debug_info *info, const struct wanted *wanted)
{
	struct dwarf_sections sections;

	if (!info->package_sought) {
		auto_free char *name = xformat("%s.dwp", path_basename(info->search.path));

		debug_file_find_split(&info->package.file, &info->search, name, is_package, NULL);
		dwarf_sections_init(&info->package.sections, info->package.file.elf, true);
		info->package_sought = true;
	}
	return find_in_package(&info->package.sections, wanted->id, &sections) &&
	       open_unit(wanted, sections);
}

static bool holds_unit(Elf *elf, void *context)
{
	const struct wanted *wanted = context;
	struct dwarf_sections *sections = &wanted->unit->object.sections;

	dwarf_sections_init(sections, elf, true);
	if (open_unit(wanted, *sections))
		return true;
	dwarf_sections_deinit(sections);
	*sections = (struct dwarf_sections){};
	return false;
}

/* Where the compiler wrote it, or else as if the binary and it had been moved together. */
static bool open_in_object(struct wanted *wanted)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_text(
		either(wanted->skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
	const char *folder = dwarf_text(dwarf_attr(wanted->skeleton, DW_AT_comp_dir, &attribute));
	auto_free char *whole =
		name && folder && *name != '/' ? xformat("%s/%s", folder, name) : NULL;
	const char *links[] = { whole, name,
				name && strchr(name, '/') ? path_basename(name) : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(links) && !wanted->unit->dwarf; i++)
		if (links[i])
			debug_file_find_split(&wanted->unit->object.file, &wanted->info->search,
					      links[i], holds_unit, wanted);
	return wanted->unit->dwarf;
}

struct split_unit *split_unit_create(struct debug_info *info, Dwarf_Die *skeleton)
{
	struct wanted wanted = { .info = info, .skeleton = skeleton };
	Dwarf_Addr base;
	uint64_t id;
	u8 type;

	/* libdw takes a DWARF 4 skeleton that has entries of its own for the split part. */
	if (dwarf_cu_info(skeleton->cu, NULL, &type, NULL, NULL, &id, NULL, NULL) ||
	    (type != DW_UT_skeleton && type != DW_UT_split_compile))
		return NULL;
	wanted.id = id;
	wanted.unit = xnew(struct split_unit);
	if (!dwarf_lowpc(skeleton, &base))
		wanted.unit->base = base;
	if (open_in_package(info, &wanted) || open_in_object(&wanted))
		return wanted.unit;
	split_unit_destroy(wanted.unit);
	return NULL;
}

void split_unit_destroy(struct split_unit *unit)
{
	if (!unit)
		return;
	dwarf_view_destroy(unit->dwarf);
	dwarf_file_deinit(&unit->object);
	free(unit);
}

/* Only the skeleton has the base address, so libdw starts a list from a base of 0. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute list;
	Dwarf_Word number;

	if (!unit || !dwarf_attr(die, DW_AT_ranges, &list))
		return dwarf_ranges(die, at, base, start, end);
	/* It takes our base when it goes on from an offset, and none in DWARF 5 is 0. */
	if (!at && unit->version >= 5) {
		struct cursor offsets = unit->range_lists;

		if (dwarf_formudata(&list, &number))
			return -1;
		cursor_take(&offsets, RANGE_LISTS_HEADER_BYTES);
		if (list.form == DW_FORM_rnglistx)
			number = RANGE_LISTS_HEADER_BYTES + (u64)u32_at(offsets, number);
		at = (ptrdiff_t)number;
		*base = unit->base;
	}
	at = dwarf_ranges(die, at, base, start, end);
	if (at > 0 && unit->version < 5 && !*base) {
		*start += unit->base;
		*end += unit->base;
	}
	return at;
}
