/* SPDX-License-Identifier: GPL-2.0-only */
/* What each process has mapped where, as of the latest change that was fed in. */
#ifndef WPLAT_SYMBOLS_SPACES_H
#define WPLAT_SYMBOLS_SPACES_H

#include "symbols/files.h"

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	struct mapped_file *file;
};

/* Shared after a fork, until one side maps something. */
struct space {
	u32 references;
	u32 program; /* the serial number of the file that exec mapped, or 0 if that was not seen */
	VEC(struct mapping) mappings; /* sorted, and none overlaps another */
};

/* All zeros is an empty set. */
struct spaces {
	struct map by_pid;
};

/* Takes over the mapping's reference to its file. It replaces whatever it covers. */
void spaces_map(struct spaces *spaces, u32 pid, struct mapping mapping);
void spaces_set_program(struct spaces *spaces, u32 pid, const struct mapped_file *file);
void spaces_fork(struct spaces *spaces, u32 pid, u32 parent_pid);
/* For an exec or an exit. */
void spaces_drop(struct spaces *spaces, u32 pid);
void spaces_deinit(struct spaces *spaces);
/* Either may be NULL. */
const struct space *spaces_get(const struct spaces *spaces, u32 pid);
const struct mapping *space_find(const struct space *space, u64 address);
/* The one that holds @address, or else the next. */
const struct mapping *space_find_after(const struct space *space, u64 address);

/* @guess is NULL or one of the space's. A caller is nearly always in its callee's mapping. */
static inline const struct mapping *space_find_near(const struct space *space, u64 address,
						    const struct mapping *guess)
{
	return guess && address >= guess->start && address < guess->end ?
		       guess :
		       space_find(space, address);
}

/* Parses its file on first use. NULL if that cannot be read. Only this thread sets ->parsed. */
static inline struct binary *mapping_binary(const struct mapping *mapping, u32 pid)
{
	struct mapped_file *file = mapping->file;

	return file->parsed ? file->binary :
			      mapped_file_parse(file, pid, mapping->start, mapping->end);
}

static inline u64 mapping_offset(const struct mapping *mapping, u64 address)
{
	return address - mapping->start + mapping->offset;
}

#endif
