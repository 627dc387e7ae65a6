/* SPDX-License-Identifier: GPL-2.0-only */
/* A program or library that may get probes. It is the file itself, and never a copy. */
#ifndef WPLAT_CAPTURE_PROBES_CODE_FILE_H
#define WPLAT_CAPTURE_PROBES_CODE_FILE_H

#include "symbols/files.h"
#include "symbols/lookup.h"

struct code_file {
	int fd;
	struct stat status;
	char *path;

	u32 pid; /* whose root that is under, or 0 for ours */
	Elf *elf;
	bool program;
	bool fixed;   /* it is always loaded at the addresses that it names */
	bool dynamic; /* it has an interpreter */
	bool go;
	bool old_go; /* before 1.18, which keeps no goroutine in a register on every machine */
	bool loaded;
	struct binary *binary;	    /* once loaded, and perhaps NULL even then */
	named_function_vec symbols; /* once loaded */
};

typedef VEC(struct code_file *) code_file_vec;

/* The length of a name without its version, or a suffix such as .cold or .isra.0. */
size_t symbol_base_length(const char *name);
/* What follows that is ".@kind" or starts so, perhaps after other suffixes. */
bool symbol_has_suffix(const char *name, const char *kind);

/* Takes over @fd, which may be -1. NULL if that is no code for this machine. */
struct code_file *code_file_create(int fd, const char *path, u32 pid);
struct code_file *code_file_open(const char *path, u32 pid);
void code_file_destroy(struct code_file *file);
/* Reads its symbols, unless that has been done. Returns whether there is a ->binary. */
bool code_file_load(struct code_file *file);

static inline bool code_file_is(const struct code_file *file, const struct stat *status)
{
	return file->status.st_dev == status->st_dev && file->status.st_ino == status->st_ino;
}

/* Where @size bytes from @address lie in the file, in a segment with these PF_* @flags; or 0. */
u64 code_file_offset(const struct code_file *file, u64 address, u64 size, u32 flags);
bool code_file_read(const struct code_file *file, u64 address, void *out, size_t size);
/* The text of its @index'th dynamic entry with that @tag, or NULL. */
const char *code_file_dynamic_text(const struct code_file *file, s64 tag, u32 index);
bool code_file_imports(const struct code_file *file, const char *name);
/* Whether it may run another program, or load a library. */
bool code_file_may_load_code(struct code_file *file);

/* A descriptor for the file that is mapped there, or -1. @server is as for path_walk(). */
int mapping_open(const struct mapping_notice *notice, u64 *server);

#endif
