/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that processes have mapped. Those of the scope are held open, so that deleting them
 * loses nothing. The rest are deferred: they are not touched unless a sample needs them.
 */
#ifndef WPLAT_SYMBOLS_FILES_H
#define WPLAT_SYMBOLS_FILES_H

#include <pthread.h>

#include "symbols/binary.h"
#include "symbols/symfile.h"
#include "util/map.h"
#include "util/path_root.h"

/* What the kernel says of an executable mapping. */
struct mapping_notice {
	u32 pid;
	u64 time; /* 0 if it was there before the recording */
	u64 start;
	u64 end;
	u64 offset;
	u64 inode; /* where there is no build id */
	char build_id[BUILD_ID_HEX_SIZE];
	const char *path;
	bool outsider; /* the process is probably not in the scope */
};

/* Where the kernel runs a copy of the instruction that is under a uprobe. */
#define STEPPING_PAGE "[uprobes]"

enum file_kind {
	FILE_ON_DISK,
	FILE_VDSO,
	FILE_ANONYMOUS, /* code made at run time */
};

/* The table's lock covers ->references, ->released, ->input, ->time, ->parsed and ->failed. */
struct mapped_file {
	struct file_table *table;
	enum file_kind kind;
	u32 serial; /* never reused */
	char *path;
	char build_id[BUILD_ID_HEX_SIZE];
	u32 pid;	 /* the process that it was opened for, if that is on this machine */
	u64 embedded_at; /* where the library starts, if the file is an archive */
	u32 references;
	u64 released; /* when the last of them went */
	struct symfile input;
	bool deferred; /* it is known only by its build id, or by the next two */
	u64 inode;
	u64 time;
	bool parsed;
	bool failed; /* there is no ->binary */
	struct binary *binary;
};

/* One thread pins files as soon as they are mapped, while another parses and releases them. */
struct file_table {
	pthread_mutex_t lock;
	bool live; /* the processes are on this machine, now */
	u32 last_serial;
	struct interner keys;
	VEC(struct mapped_file *) files; /* by key */
	/* The rest is the pinning thread's alone. */
	void (*on_pin)(const struct mapping_notice *notice, void *context); /* or NULL */
	void *context;
	struct interner builds; /* a build id and a path */
	struct map latest;	/* by build: the file that was last found for it */
	struct map deferred;	/* the same, for deferred files */
	u32 root_of;		/* the process whose ->root is open, or 0 */
	struct path_root root;
};

/* For the path of a mapping: whether there is no file, and its length without " (deleted)". */
bool path_is_anonymous(const char *path);
size_t path_length_undeleted(const char *path);
/* Opens the file of a live process's mapping, unless it is on a server. */
bool mapping_notice_open(const struct mapping_notice *notice, struct symfile *file);

void file_table_init(struct file_table *table, bool live);
void file_table_deinit(struct file_table *table);
/* Returns a reference. A file that cannot be found still has its name. */
struct mapped_file *file_table_pin(struct file_table *table, const struct mapping_notice *notice);
/* Ends a round of pins, in which a process's root is held open. */
void file_table_rest(struct file_table *table);
struct mapped_file *mapped_file_get(struct mapped_file *file);
void mapped_file_put(struct mapped_file *file);
/* @pid has it mapped from @start to @end. */
struct binary *mapped_file_parse(struct mapped_file *file, u32 pid, u64 start, u64 end);
/* NULL if it is not this kernel's. */
Elf *mapped_file_open_vdso(const struct mapped_file *file);
/* Frees what was parsed, if nothing has mapped it since then. Only for the thread that parses. */
bool mapped_file_unload(struct mapped_file *file, u64 unused_since);

#endif
