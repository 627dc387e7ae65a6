// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/symtab.h"

#define LENGTH_BITS 23 /* the least part of a rank */
#define MAX_RESERVED (1 << 20)
#define MAX_TWINS 4096 /* looked at for one address */

/*
 * libdwfl takes hundreds of instructions to give a symbol. So once it has placed one of a section,
 * the ordinary functions there are read straight from its table.
 */
struct reader {
	int count;
	const char *checked[2]; /* the file's own names, and MiniDebugInfo's or the debug file's */
	const Elf64_Sym *symbols; /* or NULL */
	const char *names;
	size_t names_size;
	u32 section; /* the one that was last placed, or SHN_UNDEF */
	u64 bias;    /* from a value there to an address */
	struct function_table unsized;
};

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

/* One name is kept for each address. With DWARF to choose among them, so are its equals. */
static void rank_aliases(struct binary *binary, const struct reader *reader, struct function *first,
			 const struct function *end)
{
	const struct function *best = first;

	for (struct function *alias = first; alias < end; alias++) {
		if (reader->symbols && !alias->rank) {
			const Elf64_Sym *symbol = &reader->symbols[alias->name];
			const char *name = reader->names + symbol->st_name;

			alias->rank = rank_of(symbol, name, strchrnul(name, '@') - name);
		}
		if (alias->rank < best->rank)
			best = alias;
	}
	for (const struct function *alias = first; binary->lines.units.count && alias < end;
	     alias++)
		if (alias != best && alias->rank >> LENGTH_BITS == best->rank >> LENGTH_BITS)
			*vec_push(&binary->twins) = *alias;
}

static void sort_functions(struct binary *binary, const struct reader *reader)
{
	struct function_table *table = &binary->functions;
	struct function *at;

	function_table_order(table);
	at = table->functions.at;
	for (size_t first = 0, end, count = table->functions.count; first < count; first = end) {
		for (end = first + 1; end < count && at[end].start == at[first].start;)
			end++;
		if (end > first + 1)
			rank_aliases(binary, reader, at + first, at + end);
	}
	function_table_drop_aliases(table);
}

/* The table that goes with @names, if it is the whole of libdwfl's and in our own format. */
static void find_raw_symbols(struct reader *reader, Elf *elf, Elf_Scn *section,
			     const Elf_Data *names)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || data->d_type != ELF_T_SYM || gelf_getclass(elf) != ELFCLASS64 ||
	    data->d_size != reader->count * sizeof(Elf64_Sym) ||
	    (size_t)data->d_buf % _Alignof(Elf64_Sym) || reader->symbols)
		return;
	reader->symbols = data->d_buf;
	reader->names = names->d_buf;
	reader->names_size = names->d_size;
}

/* libdwfl does not check this. With no section for the names, it goes by the dynamic segment. */
static bool ends_in_nul(struct reader *reader, Elf *elf, const char *names)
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
		if (!data || !data->d_size || data->d_buf != names)
			continue;
		find_raw_symbols(reader, elf, section, data);
		return !names[data->d_size - 1];
	}
	if (elf_find_segment(elf, PT_DYNAMIC, &segment))
		entries = elf_segment_data(elf, &segment, ELF_T_DYN);
	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_STRSZ)
			size = entry.d_un.d_val;
	return size && !names[size - 1];
}

static inline bool may_be_function(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
}

static inline void note_special(struct binary *binary, const char *name,
				const struct function *function, u64 size)
{
	if (name[0] == '_' && name[1] == 'P')
		python_loop_add(&binary->python_loop, name, function->start, size);
	else if (is_go_preemption(name))
		binary->go_preemption = *function;
}

/* Returns false if the file's names are damaged. */
static bool add_through_libdwfl(struct binary *binary, Elf *elf, struct reader *reader, int index)
{
	struct function function;
	GElf_Addr address;
	GElf_Word section;
	GElf_Sym symbol;
	Elf *source;
	const char *name = dwfl_module_getsym_info(binary->module, index, &symbol, &address,
						   &section, &source, NULL);
	bool untyped;
	size_t length;

	if (!name)
		return true;
	if (reader->checked[source != elf] != name - symbol.st_name) {
		reader->checked[source != elf] = name - symbol.st_name;
		if (!ends_in_nul(reader, source, name - symbol.st_name))
			return false;
	}
	if (!may_be_function(&symbol) || section == SHN_UNDEF)
		return true;
	untyped = GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE;
	length = strchrnul(name, '@') - name;
	if (!length || (untyped && is_marker(name)))
		return true;
	function = (struct function){ address, symbol.st_size, index,
				      .rank = rank_of(&symbol, name, length) };
	if (untyped || !symbol.st_size) {
		u64 room = room_in_section(source, section, symbol.st_value);

		function.size = MIN(symbol.st_size ?: ~0U, room);
	}
	if (!function.size)
		return true;
	if (symbol.st_size)
		*vec_push(&binary->functions.functions) = function;
	else
		*vec_push(&reader->unsized.functions) = function;
	binary->stripped &= source == elf;
	note_special(binary, name, &function, symbol.st_size);
	if (section < SHN_LORESERVE) {
		reader->section = section;
		reader->bias = address - symbol.st_value;
	}
	return true;
}

/* Returns false if it takes libdwfl. The rank stays 0 unless there turns out to be an alias. */
static inline bool add_raw(struct binary *binary, const struct reader *reader, int index)
{
	const Elf64_Sym *symbol = &reader->symbols[index];
	struct function *function;
	const char *name;

	if (!may_be_function(symbol) || symbol->st_shndx == SHN_UNDEF)
		return true;
	if (symbol->st_shndx != reader->section || GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE ||
	    !(u32)symbol->st_size || symbol->st_name >= reader->names_size)
		return false;
	name = reader->names + symbol->st_name;
	if (!*name || *name == '@')
		return true;
	function = vec_push(&binary->functions.functions);
	*function = (struct function){ .start = symbol->st_value + reader->bias,
				       .size = symbol->st_size,
				       .name = index };
	note_special(binary, name, function, symbol->st_size);
	return true;
}

/* libdwfl takes .symtab, here or in the debug file, or else .dynsym with MiniDebugInfo. */
bool symtab_read(struct binary *binary, Elf *elf)
{
	struct reader reader = { .count = dwfl_module_getsymtab(binary->module) };
	bool sound = true;
	GElf_Shdr unused;

	binary->stripped = !elf_find_section(elf, ".symtab", &unused);
	/* Growing would copy it many times. What stays unused is never touched. */
	vec_reserve(&binary->functions.functions, MIN(MAX(reader.count, 1), MAX_RESERVED));
	for (int i = 1; sound && i < reader.count; i++)
		sound = (reader.symbols && add_raw(binary, &reader, i)) ||
			add_through_libdwfl(binary, elf, &reader, i);
	if (sound) {
		sort_functions(binary, &reader);
		add_unsized(binary, &reader.unsized);
	}
	function_table_deinit(&reader.unsized);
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
	return name ? xstrndup_text(name, strchrnul(name, '@') - name) : NULL;
}
