// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/binary.h"
#include "symbols/plt.h"
#include "symbols/symfile.h"

/* Returns the lowest address, which is where libdwfl must think it is for there to be no bias. */
static u64 read_segments(struct binary *binary, Elf *elf)
{
	u64 lowest = ~0ULL;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		lowest = MIN(lowest, header.p_vaddr & -header.p_align);
		if (header.p_flags & PF_X)
			*vec_push(&binary->segments) =
				(struct segment){ header.p_offset, header.p_filesz,
						  header.p_vaddr };
	}
	return lowest;
}

/* Of a function's aliases, the one that people write: few underscores, global, short. */
static u32 rank_of(const GElf_Sym *symbol, const char *name, size_t length)
{
	return MIN(strspn(name, "_"), 3) << 24 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 23 | MIN(length, 0xffff);
}

static bool is_go_preemption(const char *name)
{
	return *name == 'r' && (!strcmp(name, "runtime.asyncPreempt.abi0") ||
				!strcmp(name, "runtime.asyncPreempt"));
}

/* libdwfl takes .symtab, here or in the debug file, or else .dynsym with MiniDebugInfo. */
static void read_functions(struct binary *binary, Dwfl_Module *module, Elf *elf)
{
	GElf_Shdr unused;
	int count = dwfl_module_getsymtab(module);

	binary->stripped = !elf_find_section(elf, ".symtab", &unused);
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		Elf *source;
		const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section,
							   &source, NULL);
		size_t length = name ? strcspn(name, "@") : 0;

		if (!length || !symbol.st_size || section == SHN_UNDEF ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		binary->stripped &= source == elf;
		*vec_push(&binary->functions.functions) =
			(struct function){ address, symbol.st_size, i,
					   .rank = rank_of(&symbol, name, length) };
		python_loop_add(&binary->python_loop, name, address, symbol.st_size);
		if (is_go_preemption(name))
			binary->go_preemption =
				(struct function){ .start = address, .size = symbol.st_size };
	}
	function_table_sort(&binary->functions);
}

/* A handle keeps all that is read through it, and a large library has megabytes of relocations. */
static void read_stubs(struct binary *binary, Elf *elf, int fd)
{
	Elf *passing = fd < 0 ? NULL : elf_open(fd);

	binary->stubs = plt_list_stubs(elf, passing ?: elf, binary);
	elf_end(passing);
}

static Dwarf *read_dwarf(Dwfl_Module *module, const struct debug_search *search)
{
	Dwarf_Addr bias;

	if (search->too_large || elf_has_too_much_dwarf(search->elf))
		return NULL;
	return dwfl_module_getdwarf(module, &bias);
}

static Dwfl_Module *load(struct binary *binary, struct debug_search *search, u64 lowest)
{
	Dwfl_Module *module;
	Dwarf_Addr bias;
	void **user_data;

	binary->dwfl = dwfl_begin(&debug_file_callbacks);
	module =
		binary->dwfl ? dwfl_report_module(binary->dwfl, search->path, lowest, ~0ULL) : NULL;
	if (!module) {
		elf_end(search->elf);
		return NULL;
	}
	dwfl_report_end(binary->dwfl, NULL, NULL);
	dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = search;
	return dwfl_module_getelf(module, &bias) ? module : NULL;
}

struct binary *binary_create(Elf *elf, int fd, bool mapped, const char *path, u32 pid)
{
	struct debug_search search = { .elf = elf, .path = path, .pid = pid };
	struct binary *binary = xnew(struct binary);
	u64 lowest = read_segments(binary, elf);
	Dwfl_Module *module = NULL;
	GElf_Ehdr header;
	Dwarf *dwarf;

	if (binary->segments.count && gelf_getehdr(elf, &header) && header.e_type != ET_REL)
		module = load(binary, &search, lowest);
	else
		elf_end(elf);
	if (!module) {
		binary_destroy(binary);
		return NULL;
	}
	binary->entry = header.e_entry;
	binary->module = module;
	read_functions(binary, module, elf);
	read_stubs(binary, elf, mapped ? -1 : fd);
	go_table_init(&binary->go, elf);
	if (mapped)
		elf_release_pages(elf);
	dwarf = read_dwarf(module, &search);
	lines_init(&binary->lines, dwarf);
	cfi_init(&binary->cfi, elf, dwarf);
	python_loop_complete(&binary->python_loop, &binary->cfi);
	elf_cntl(elf, ELF_C_FDDONE);
	binary->copied = search.copied;
	return binary;
}

void binary_destroy(struct binary *binary)
{
	if (!binary)
		return;
	cfi_deinit(&binary->cfi);
	lines_deinit(&binary->lines);
	go_table_deinit(&binary->go);
	function_table_deinit(&binary->functions);
	function_table_deinit(&binary->stubs);
	free(binary->latest_name);
	vec_deinit(&binary->segments);
	dwfl_end(binary->dwfl);
	symfile_release_budget(binary->copied);
	free(binary);
}

static const struct function *go_extent(struct binary *binary, u64 address)
{
	struct go_function found;

	if (!go_table_find(&binary->go, address, &found))
		return NULL;
	binary->go_extent = (struct function){ .start = found.start, .size = found.size };
	binary->go_name = found.name;
	return &binary->go_extent;
}

const struct function *binary_extent(struct binary *binary, u64 address)
{
	return function_table_find(&binary->functions, address)	    ?:
		       function_table_find(&binary->stubs, address) ?:
		       go_extent(binary, address)		    ?:
		       cfi_function(&binary->cfi, address);
}

static const char *symbol_name(struct binary *binary, u32 index)
{
	GElf_Addr address;
	GElf_Sym symbol;
	const char *name = dwfl_module_getsym_info(binary->module, (int)index, &symbol, &address,
						   NULL, NULL, NULL);

	free(binary->latest_name);
	binary->latest_name = name ? xstrndup_text(name, strcspn(name, "@")) : NULL;
	return binary->latest_name;
}

const char *binary_function(struct binary *binary, u64 address, u64 *start)
{
	const struct function *function = binary_extent(binary, address);

	*start = function ? function->start : address;
	if (function_table_holds(&binary->functions, function))
		return symbol_name(binary, function->name);
	if (function_table_holds(&binary->stubs, function))
		return function_name(&binary->stubs, function);
	return function == &binary->go_extent ? binary->go_name : NULL;
}

void binary_places(struct binary *binary, u64 address, source_place_vec *places)
{
	if (!go_table_places(&binary->go, address, places))
		lines_find(&binary->lines, address, places);
}
