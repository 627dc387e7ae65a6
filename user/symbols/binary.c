// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/binary.h"

struct binary *binary_create(Elf *elf, const char *path)
{
	struct binary *binary = xnew(struct binary);
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*vec_push(&binary->segments) =
				(struct segment){ header.p_offset, header.p_filesz,
						  header.p_vaddr };
	binary->stripped = !elf_add_functions(elf, SHT_SYMTAB, &binary->functions);
	if (binary->stripped)
		elf_add_functions(elf, SHT_DYNSYM, &binary->functions);
	function_table_sort(&binary->functions);
	elf_end(elf);
	return binary;
}

void binary_destroy(struct binary *binary)
{
	if (!binary)
		return;
	vec_deinit(&binary->segments);
	function_table_deinit(&binary->functions);
	free(binary);
}

u64 binary_address(const struct binary *binary, u64 offset)
{
	vec_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	return offset;
}
