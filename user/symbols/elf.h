/* SPDX-License-Identifier: GPL-2.0-only */
/* Small questions put to libelf. */
#ifndef WPLAT_SYMBOLS_ELF_H
#define WPLAT_SYMBOLS_ELF_H

#include <gelf.h>

#include "symbols/table.h"

#define BUILD_ID_HEX_SIZE 41 /* perf events carry at most 20 bytes of one */

/* What has been read through it stays as it was, whatever happens to the file. */
Elf *elf_open(int fd);
/* It costs only the pages that are used. If the file shrinks, the part that has gone is zeros. */
Elf *elf_open_mapped(int fd);
/* For a mapped file: gives back the pages that have been used so far. */
void elf_release_pages(Elf *elf);
/* An symfile_copier. It leaves holes for the code and data that naming does not read. */
bool elf_copy_tables(int from, int to, u64 room, const void *unused);
void build_id_format(const u8 *bytes, size_t size, char hex[BUILD_ID_HEX_SIZE]);
/* Leaves "" if there is none. */
void elf_build_id(Elf *elf, char hex[BUILD_ID_HEX_SIZE]);
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The first segment of this @type. */
bool elf_find_segment(Elf *elf, u32 type, GElf_Phdr *header);
/* NULL if it is not all in the file. @elf owns it, and reads it anew at each call. */
Elf_Data *elf_segment_data(Elf *elf, const GElf_Phdr *header, Elf_Type type);

#endif
