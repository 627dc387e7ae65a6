// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "symbols/arch.h"
#include "symbols/plt.h"
#include "util/map.h"

/* An indirect function has no symbol in its relocation, only the address of its resolver. */
static const char *relocated_name(Elf *elf, const GElf_Shdr *header, const GElf_Rela *relocation,
				  struct binary *binary)
{
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	const char *name = NULL;
	GElf_Shdr symbols_header;
	GElf_Sym symbol;

	if (GELF_R_TYPE(relocation->r_info) == ARCH_RELOCATION_INDIRECT) {
		name = binary_function(binary, relocation->r_addend, &(u64){ 0 });
	} else if (GELF_R_SYM(relocation->r_info) && gelf_getshdr(symbols, &symbols_header) &&
		   gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation->r_info),
			       &symbol)) {
		name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
	}
	return name;
}

static void add_stub(struct function_table *stubs, u64 stub, const char *name)
{
	static const char suffix[] = "@plt";

	function_table_add(stubs, (struct function){ .start = stub >> 8, .size = stub & 0xff },
			   name, strlen(name));
	stubs->names.count--;
	bytes_append(&stubs->names, suffix, sizeof(suffix));
}

/* Linkers lay stubs out in different ways, but each stub jumps through its slot in the GOT. */
static void find_stubs(Elf *elf, const char *name, struct map *stub_of_slot)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_find_section(elf, name, &header), NULL);
	size_t size = data ? arch_stub_size(data->d_buf, data->d_size, header.sh_entsize) : 0;

	for (size_t at = data ? arch_stub_start(data->d_buf, data->d_size) : 0;
	     size && at + size <= data->d_size; at += size) {
		u64 slot = arch_stub_slot((const u8 *)data->d_buf + at, size, header.sh_addr + at);

		if (slot)
			map_set(stub_of_slot, slot, (header.sh_addr + at) << 8 | size);
	}
}

/* Linkers put these first. They have no names, and a large library has little else. */
static int count_relative(Elf *elf, const Elf_Data *data)
{
	const Elf64_Rela *all = data ? data->d_buf : NULL;
	size_t count = 0;

	if (!all || data->d_type != ELF_T_RELA || gelf_getclass(elf) != ELFCLASS64 ||
	    (size_t)all % _Alignof(Elf64_Rela))
		return 0;
	while (count < MIN(data->d_size / sizeof(*all), INT_MAX) &&
	       all[count].r_info == ARCH_RELOCATION_RELATIVE)
		count++;
	return (int)count;
}

static void name_stubs(Elf *elf, Elf_Scn *section, const struct map *stub_of_slot,
		       struct binary *binary, struct function_table *stubs)
{
	GElf_Rela relocation;
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
	    !(header.sh_flags & SHF_ALLOC))
		return;
	data = elf_getdata(section, NULL);
	for (int i = count_relative(elf, data); gelf_getrela(data, i, &relocation); i++) {
		u64 stub = map_get(stub_of_slot, relocation.r_offset);
		const char *name = stub ? relocated_name(elf, &header, &relocation, binary) : NULL;

		if (name)
			add_stub(stubs, stub, name);
	}
}

struct function_table plt_list_stubs(Elf *elf, Elf *passing, struct binary *binary)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct function_table stubs = {};
	struct map stub_of_slot = {};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		find_stubs(elf, sections[i], &stub_of_slot);
	for (Elf_Scn *section = NULL;
	     stub_of_slot.count && (section = elf_nextscn(passing, section));)
		name_stubs(elf, section, &stub_of_slot, binary, &stubs);
	function_table_sort(&stubs);
	map_deinit(&stub_of_slot);
	return stubs;
}
