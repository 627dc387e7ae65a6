/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's bytes by address, as the loader lays them out. It needs no section headers. */
#ifndef WPLAT_SYMBOLS_IMAGE_H
#define WPLAT_SYMBOLS_IMAGE_H

#include <gelf.h>

#include "util/cursor.h"
#include "util/map.h"

struct image_segment {
	GElf_Phdr header;
	Elf_Data *data; /* NULL until it is first read */
};

/* All zeros is an empty image. */
struct image {
	Elf *elf; /* owns the bytes */
	u32 word_size;
	VEC(struct image_segment) segments;
	struct map relocated; /* by address: pointers that the file leaves to the loader */
};

void image_init(struct image *image, Elf *elf);
void image_deinit(struct image *image);
/* From @address to the end of its segment. The first use of a segment needs the file. */
struct cursor image_at(struct image *image, u64 address);
/* The pointer stored at @address, or 0. */
u64 image_pointer(struct image *image, u64 address);
/* lld leaves zeros where other linkers also write a relocation's value. This fills them in. */
void image_relocate(struct image *image);

/* Reads a number as wide as the binary's pointers. */
static inline u64 image_word(const struct image *image, struct cursor *cursor)
{
	return image->word_size == sizeof(u64) ? cursor_u64(cursor) : cursor_u32(cursor);
}

#endif
