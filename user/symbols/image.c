// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/arch.h"
#include "symbols/elf.h"
#include "symbols/image.h"

/* Linkers write up to five. Each may be as large as the file. */
#define MAX_SEGMENTS 16

void image_init(struct image *image, Elf *elf)
{
	GElf_Phdr header;

	*image =
		(struct image){ .elf = elf, .word_size = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4 };
	for (int i = 0; image->segments.count < MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			*vec_push(&image->segments) = (struct image_segment){ .header = header };
}

void image_deinit(struct image *image)
{
	vec_deinit(&image->segments);
	map_deinit(&image->relocated);
}

struct cursor image_at(struct image *image, u64 address)
{
	vec_for_each(segment, &image->segments) {
		u64 skipped = address - segment->header.p_vaddr;

		if (skipped >= segment->header.p_filesz)
			continue;
		if (!segment->data)
			segment->data = elf_segment_data(image->elf, &segment->header, ELF_T_BYTE);
		if (segment->data)
			return cursor_over((const u8 *)segment->data->d_buf + skipped,
					   segment->data->d_size - skipped);
		segment->header.p_filesz = 0;
	}
	return (struct cursor){ .failed = true };
}

u64 image_pointer(struct image *image, u64 address)
{
	struct cursor cursor = image_at(image, address);

	return image_word(image, &cursor) ?: map_get(&image->relocated, address);
}

static u64 dynamic_value(Elf_Data *entries, s64 tag)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

void image_relocate(struct image *image)
{
	struct cursor table;
	Elf_Data *entries;
	GElf_Phdr header;

	if (image->word_size != sizeof(u64) || !elf_find_segment(image->elf, PT_DYNAMIC, &header))
		return;
	entries = elf_segment_data(image->elf, &header, ELF_T_DYN);
	table = image_at(image, dynamic_value(entries, DT_RELA));
	table = cursor_take(&table, dynamic_value(entries, DT_RELASZ));
	while (table.left) {
		Elf64_Rela relocation;

		cursor_copy(&table, &relocation, sizeof(relocation));
		if (ELF64_R_TYPE(relocation.r_info) == ARCH_RELOCATION_RELATIVE)
			map_set(&image->relocated, relocation.r_offset, relocation.r_addend);
	}
}
