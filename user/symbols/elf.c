// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <stdio.h>

#include "symbols/elf.h"

__attribute__((constructor)) static void agree_on_version(void)
{
	elf_version(EV_CURRENT);
}

Elf *elf_open(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (elf && elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

void build_id_format(const u8 *bytes, size_t size, char hex[BUILD_ID_HEX_SIZE])
{
	*hex = 0;
	for (size_t i = 0; i < MIN(size, BUILD_ID_HEX_SIZE / 2); i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
}

void elf_build_id(Elf *elf, char hex[BUILD_ID_HEX_SIZE])
{
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	build_id_format(bytes, MAX(size, 0), hex);
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *found = gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS ?
					    elf_strptr(elf, names, header->sh_name) :
					    NULL;

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}
