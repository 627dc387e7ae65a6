// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/symtab.h"

#define LENGTH_BITS 23 /* the least part of a rank */
#define MAX_TWINS 4096 /* looked at for one address */

/* Of a function's aliases, the one that people write: few underscores, global, short. */
static u32 rank_of(const GElf_Sym *symbol, const char *name, size_t length)
{
	return (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE) << 26 |
	       MIN(strspn(name, "_"), 3) << 24 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << LENGTH_BITS | MIN(length, 0xffff);
}

static bool is_go_preemption(const char *name)
{
	return *name == 'r' && (!strcmp(name, "runtime.asyncPreempt.abi0") ||
				!strcmp(name, "runtime.asyncPreempt"));
}

/* The linker's and the assembler's own, which name no function. */
static bool is_marker(const char *name)
{
	return *name == '$' || *name == '.' || !strncmp(name, "__start_", 8) ||
	       !strncmp(name, "__stop_", 7);
}

/* How much of its section follows a symbol, if that holds code. */
static u64 room_in_section(Elf *elf, u32 section, u64 value)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) || value - header.sh_addr >= header.sh_size)
		return 0;
	return header.sh_addr + header.sh_size - value;
}

/*
 * Assembly often gives a symbol no size. It then reaches to the next symbol or the next function in
 * the unwind table. In a stripped file the next symbol may be gone, so that table must cover it.
 */
static void add_unsized(struct binary *binary, struct function_table *unsized)
{
	struct function_table *table = &binary->functions;
	struct function_table kept = {};

	function_table_sort(unsized);
	vec_for_each(symbol, &unsized->functions) {
		struct function label = *symbol;
		const struct function *covering = cfi_function(&binary->cfi, label.start);
		u64 end = covering ? covering->start + covering->size :
				     cfi_next_function(&binary->cfi, label.start);

		if ((binary->stripped && !covering) || function_table_find(table, label.start))
			continue;
		end = MIN(end, function_table_next(table, label.start));
		end = MIN(end, function_table_next(unsized, label.start));
		label.size = MIN(label.size, end - label.start);
		*vec_push(&kept.functions) = label;
	}
	vec_for_each(label, &kept.functions)
		*vec_push(&table->functions) = *label;
	if (kept.functions.count)
		function_table_sort(table);
	function_table_deinit(&kept);
}

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct function *)left)->start,
		       ((const struct function *)right)->start);
}

/* Sorting keeps one name for each address. With DWARF to choose among them, so are its equals. */
static void sort_functions(struct binary *binary)
{
	struct function_table *table = &binary->functions;
	size_t kept = 0;

	if (binary->lines.units.count)
		vec_for_each(function, &table->functions)
			*vec_push(&binary->twins) = *function;
	function_table_sort(table);
	vec_for_each(twin, &binary->twins) {
		const struct function *best = function_table_find(table, twin->start);

		if (best && best->name != twin->name &&
		    best->rank >> LENGTH_BITS == twin->rank >> LENGTH_BITS)
			binary->twins.at[kept++] = *twin;
	}
	binary->twins.count = kept;
	vec_sort(&binary->twins, by_start);
}

/* libdwfl does not check this. With no section for the names, it goes by the dynamic segment. */
static bool ends_in_nul(Elf *elf, const char *names)
{
	Elf_Data *entries = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;
	GElf_Dyn entry;
	u64 size = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		data = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
		if (data && data->d_size && data->d_buf == names)
			return !names[data->d_size - 1];
	}
	if (elf_find_segment(elf, PT_DYNAMIC, &segment))
		entries = elf_segment_data(elf, &segment, ELF_T_DYN);
	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_STRSZ)
			size = entry.d_un.d_val;
	return size && !names[size - 1];
}

/* libdwfl takes .symtab, here or in the debug file, or else .dynsym with MiniDebugInfo. */
bool symtab_read(struct binary *binary, Elf *elf)
{
	int count = dwfl_module_getsymtab(binary->module);
	struct function_table unsized = {};
	const char *checked[2] = {}; /* its own names, and MiniDebugInfo's or the debug file's */
	bool sound = true;
	GElf_Shdr unused;

	binary->stripped = !elf_find_section(elf, ".symtab", &unused);
	for (int i = 1; i < count; i++) {
		struct function_table *table;
		struct function function;
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		Elf *source;
		const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address,
							   &section, &source, NULL);
		int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_FILE;
		size_t length;

		if (name && checked[source != elf] != name - symbol.st_name) {
			checked[source != elf] = name - symbol.st_name;
			sound = ends_in_nul(source, checked[source != elf]);
			if (!sound)
				break;
		}
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    section == SHN_UNDEF)
			continue;
		length = strcspn(name, "@");
		if (!length || (type == STT_NOTYPE && is_marker(name)))
			continue;
		function = (struct function){ address, symbol.st_size, i,
					      .rank = rank_of(&symbol, name, length) };
		if (type == STT_NOTYPE || !symbol.st_size) {
			u64 room = room_in_section(source, section, symbol.st_value);

			function.size = MIN(symbol.st_size ?: ~0U, room);
		}
		if (!function.size)
			continue;
		table = symbol.st_size ? &binary->functions : &unsized;
		*vec_push(&table->functions) = function;
		binary->stripped &= source == elf;
		python_loop_add(&binary->python_loop, name, address, symbol.st_size);
		if (is_go_preemption(name))
			binary->go_preemption = function;
	}
	sort_functions(binary);
	add_unsized(binary, &unsized);
	function_table_deinit(&unsized);
	return sound;
}

static const char *name_at(struct binary *binary, u32 index)
{
	GElf_Addr address;
	GElf_Sym symbol;

	return dwfl_module_getsym_info(binary->module, (int)index, &symbol, &address, NULL, NULL,
				       NULL);
}

/* Of functions that a linker has folded into one, it is the one whose inlined frames are shown. */
char *symtab_name(struct binary *binary, const struct function *function)
{
	size_t first = vec_count_leading(twin, &binary->twins, twin->start < function->start);
	size_t end = vec_count_leading(twin, &binary->twins, twin->start <= function->start);
	const char *name = name_at(binary, function->name), *described = NULL;

	if (first < end)
		described = lines_function(&binary->lines, function->start, &(struct function){});
	for (size_t i = first; described && i < MIN(end, first + MAX_TWINS); i++)
		if (!strcmp(name_at(binary, binary->twins.at[i].name) ?: "", described))
			name = described;
	return name ? xstrndup_text(name, strcspn(name, "@")) : NULL;
}
