/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that processes have mapped, held open so that deleting them loses nothing. */
#ifndef WPLAT_SYMBOLS_FILES_H
#define WPLAT_SYMBOLS_FILES_H

#include <pthread.h>
#include <sys/stat.h>

#include "symbols/binary.h"
#include "util/map.h"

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
};

enum file_kind {
	FILE_ON_DISK,
	FILE_VDSO,
	FILE_ANONYMOUS, /* code made at run time */
};

/* The table's lock covers ->references, ->released, ->fd and ->parsed. */
struct mapped_file {
	struct file_table *table;
	enum file_kind kind;
	u32 serial; /* never reused */
	char *path;
	char build_id[BUILD_ID_HEX_SIZE];
	struct stat status;
	u32 pid; /* the process that it was opened for, if that is on this machine */
	u32 references;
	u64 released; /* when the last of them went */
	int fd;
	bool parsed;
	struct binary *binary;
};

/* One thread pins files as soon as they are mapped, while another parses and releases them. */
struct file_table {
	pthread_mutex_t lock;
	bool live; /* the processes are on this machine, now */
	struct interner keys;
	VEC(struct mapped_file *) files; /* by key */
	/* These two are the pinning thread's alone. */
	struct interner builds; /* a build id and a path */
	struct map latest;	/* by build: the file that was last found for it */
};

void file_table_init(struct file_table *table, bool live);
void file_table_deinit(struct file_table *table);
/* Returns a reference. A file that cannot be found still has its name. */
struct mapped_file *file_table_pin(struct file_table *table, const struct mapping_notice *notice);
struct mapped_file *mapped_file_get(struct mapped_file *file);
void mapped_file_put(struct mapped_file *file);
struct binary *mapped_file_parse(struct mapped_file *file);
/* Frees what was parsed, if nothing has mapped it since then. Only for the thread that parses. */
bool mapped_file_unload(struct mapped_file *file, u64 unused_since);

/* Parses it on first use. NULL if it cannot be read. Only this thread sets ->parsed. */
static inline struct binary *mapped_file_binary(struct mapped_file *file)
{
	return file->parsed ? file->binary : mapped_file_parse(file);
}

#endif
