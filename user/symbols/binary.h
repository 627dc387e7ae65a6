/* SPDX-License-Identifier: GPL-2.0-only */
/* A program or library, parsed once. It needs no descriptor afterwards. */
#ifndef WPLAT_SYMBOLS_BINARY_H
#define WPLAT_SYMBOLS_BINARY_H

#include <elfutils/libdwfl.h>

#include "symbols/cfi.h"
#include "symbols/go_table.h"
#include "symbols/lines.h"
#include "symbols/python_loop.h"

struct segment {
	u64 offset;
	u64 size;
	u64 address;
};

struct binary {
	Dwfl *dwfl;		      /* owns the Elf */
	VEC(struct segment) segments; /* the executable ones */
	u64 entry;
	struct function go_preemption; /* runtime.asyncPreempt; its size is 0 if there is none */
	struct python_loop python_loop;
	bool stripped;
	Dwfl_Module *module;
	struct function_table functions; /* each ->name is an index into the module's symbols */
	VEC(struct function) twins; /* by address: names as good as the one that ->functions has */
	struct function_table stubs;
	u64 stubs_end;
	char *latest_name;
	struct debug_info debug;
	struct cfi cfi;
	struct lines lines;
	struct go_table go;
	struct function other; /* the latest that binary_extent() found with no symbol */
	const char *other_name;
};

/*
 * Takes over @elf, which reads from @fd unless that is -1, and may be @mapped. @pid runs it from
 * @path, or is 0. NULL if it is no program or library.
 */
struct binary *binary_create(Elf *elf, int fd, bool mapped, const char *path, u32 pid);
/* Only for unwinding, and quick to make. @elf must outlive it, and needs its file only now. */
struct binary *binary_create_bare(Elf *elf);
void binary_destroy(struct binary *binary);
/* The function there, known by its symbol or by its unwind rules. NULL if there is none. */
const struct function *binary_extent(struct binary *binary, u64 address);
/* For the latest answer of binary_extent(). It lasts until the next call, and may be NULL. */
const char *binary_name(struct binary *binary, const struct function *function);
/* Returns its name, which lasts until the next call, or NULL. Sets *@start either way. */
const char *binary_function(struct binary *binary, u64 address, u64 *start);
/* As lines_find(), from DWARF or from Go's table. */
void binary_places(struct binary *binary, u64 address, source_place_vec *places);

/* From an offset in the file to the address that its symbols use. Outside its code, 0. */
static inline u64 binary_address(const struct binary *binary, u64 offset)
{
	vec_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	return 0;
}

/* The other way. Returns 0 if there is no code at @address. */
static inline u64 binary_offset(const struct binary *binary, u64 address)
{
	vec_for_each(segment, &binary->segments)
		if (address - segment->address < segment->size)
			return address - segment->address + segment->offset;
	return 0;
}

#endif
