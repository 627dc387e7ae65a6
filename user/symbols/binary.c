// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/binary.h"
#include "symbols/plt.h"
#include "symbols/symtab.h"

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

/* A handle keeps all that is read through it, and a large library has megabytes of relocations. */
static void read_stubs(struct binary *binary, Elf *elf, int fd)
{
	Elf *passing = fd < 0 ? NULL : elf_open(fd);

	binary->stubs = plt_list_stubs(elf, passing ?: elf, binary);
	vec_for_each(stub, &binary->stubs.functions)
		binary->stubs_end = MAX(binary->stubs_end, stub->start + stub->size);
	elf_end(passing);
}

/* What a module's user data points to while libdwfl loads it. Each is handed over once. */
struct module_files {
	Elf *elf;
	int debug_fd;
};

static int hand_over_elf(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			 char **found_path, Elf **elf)
{
	*elf = ((struct module_files *)*user_data)->elf;
	return -1;
}

static int hand_over_debug_file(Dwfl_Module *module, void **user_data, const char *name,
				Dwarf_Addr base, const char *path, const char *link,
				GElf_Word checksum, char **found_path)
{
	struct module_files *files = *user_data;
	int fd = files ? files->debug_fd : -1;

	if (files)
		files->debug_fd = -1;
	return fd;
}

/* libdwfl is only asked for symbols. It takes over @elf, even if it fails. */
static bool load_symbols(struct binary *binary, Elf *elf, int debug_fd, u64 lowest)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = hand_over_elf,
						  .find_debuginfo = hand_over_debug_file };
	struct module_files files = { elf, debug_fd };
	bool loaded = false;
	Dwarf_Addr bias;
	void **user_data;

	binary->dwfl = dwfl_begin(&callbacks);
	binary->module = binary->dwfl ? dwfl_report_module(binary->dwfl, "", lowest, ~0ULL) : NULL;
	if (binary->module) {
		dwfl_report_end(binary->dwfl, NULL, NULL);
		dwfl_module_info(binary->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
		*user_data = &files;
		loaded = dwfl_module_getelf(binary->module, &bias);
		dwfl_module_getsymtab(binary->module);
		*user_data = NULL;
	} else {
		elf_end(elf);
	}
	close_indirect(&files.debug_fd);
	return loaded;
}

struct binary *binary_create(Elf *elf, int fd, bool mapped, const char *path, u32 pid)
{
	struct binary *binary = xnew(struct binary);
	u64 lowest = read_segments(binary, elf);
	bool loaded = false;
	GElf_Ehdr header;

	if (binary->segments.count && gelf_getehdr(elf, &header) && header.e_type != ET_REL)
		loaded = load_symbols(binary, elf, debug_info_init(&binary->debug, elf, path, pid),
				      lowest);
	else
		elf_end(elf);
	if (!loaded) {
		binary_destroy(binary);
		return NULL;
	}
	binary->entry = header.e_entry;
	lines_init(&binary->lines, &binary->debug);
	cfi_init(&binary->cfi, elf, binary->debug.bias ? NULL : binary->debug.dwarf);
	if (!symtab_read(binary, elf)) {
		binary_destroy(binary);
		return NULL;
	}
	python_loop_complete(&binary->python_loop, &binary->cfi);
	read_stubs(binary, elf, mapped ? -1 : fd);
	go_table_init(&binary->go, elf);
	if (mapped)
		elf_release_pages(elf);
	elf_cntl(elf, ELF_C_FDDONE);
	return binary;
}

struct binary *binary_create_bare(Elf *elf)
{
	struct binary *binary = xnew(struct binary);
	GElf_Ehdr header;

	read_segments(binary, elf);
	binary->entry = gelf_getehdr(elf, &header) ? header.e_entry : 0;
	cfi_init(&binary->cfi, elf, NULL);
	elf_cntl(elf, ELF_C_FDDONE);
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
	vec_deinit(&binary->twins);
	free(binary->latest_name);
	vec_deinit(&binary->segments);
	debug_info_deinit(&binary->debug);
	dwfl_end(binary->dwfl);
	free(binary);
}

/* Go's table and DWARF each name functions whose symbols have been stripped. */
static const struct function *other_extent(struct binary *binary, u64 address)
{
	struct go_function found;

	if (!binary->go.count && !binary->lines.units.count)
		return NULL;
	if (go_table_find(&binary->go, address, &found)) {
		binary->other = (struct function){ .start = found.start, .size = found.size };
		binary->other_name = found.name;
	} else {
		binary->other_name = lines_function(&binary->lines, address, &binary->other);
	}
	return binary->other_name ? &binary->other : NULL;
}

const struct function *binary_extent(struct binary *binary, u64 address)
{
	const struct function *stub =
		address < binary->stubs_end ? function_table_find(&binary->stubs, address) : NULL;

	return stub							?:
		       function_table_find(&binary->functions, address) ?:
		       other_extent(binary, address)			?:
		       cfi_function(&binary->cfi, address);
}

const char *binary_name(struct binary *binary, const struct function *function)
{
	if (function_table_holds(&binary->functions, function)) {
		free(binary->latest_name);
		binary->latest_name = symtab_name(binary, function);
		return binary->latest_name;
	}
	if (function_table_holds(&binary->stubs, function))
		return function_name(&binary->stubs, function);
	return function == &binary->other ? binary->other_name : NULL;
}

const char *binary_function(struct binary *binary, u64 address, u64 *start)
{
	const struct function *function = binary_extent(binary, address);

	*start = function ? function->start : address;
	return binary_name(binary, function);
}

void binary_places(struct binary *binary, u64 address, source_place_vec *places)
{
	if (!binary->go.count && !binary->lines.units.count) {
		places->count = 0;
		*vec_push(places) = (struct source_place){};
	} else if (!go_table_places(&binary->go, address, places)) {
		lines_find(&binary->lines, address, places);
	}
}
