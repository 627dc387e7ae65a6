/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows a file in which a runtime lists its code, while that grows, is rewritten or replaced. */
#ifndef WPLAT_SYMBOLS_JIT_FILE_H
#define WPLAT_SYMBOLS_JIT_FILE_H

#include "symbols/symfile.h"

/* No more is read of one file. Of a map that is longer from the start, the last half of this is. */
#define JIT_MAX_BYTES (128ULL << 20)
#define JIT_MARK_BYTES 256

/* The process whose files they are. */
struct jit_owner {
	u32 pid;
	bool live;   /* it is, or lately was, on this machine */
	u64 started; /* a file that was last written before this is an earlier process's */
	u32 own_pid; /* as it last knew itself, or 0 if it was never seen alive */
	u32 uid;
	int tmp; /* its /tmp if that is not ours, to be read once it has gone; or -1 */
};

struct jit_file {
	struct jit_owner *owner;
	char *path; /* NULL for /tmp/perf-PID.map */
	int handle; /* for the file at that path, which cannot be opened while it is empty; or -1 */
	struct symfile input;
	struct stat seen; /* when it was last read */
	u64 written;	  /* its time of change, or 0 if that is not known on our clock */
	u64 checked;	  /* all that was written before this has been read */
	u64 next_check;
	u64 next_open;
	u64 consumed; /* the offset of the first byte that has not been taken */
	u64 nr_read;  /* bytes */
	bool counted; /* as a loss */
	/* The bytes before ->consumed, which are the same for as long as the file only grows. */
	u8 mark[JIT_MARK_BYTES];
};

/* Takes what it can of the file from ->consumed on. If @rewritten, it starts from 0 again. */
typedef void jit_file_reader(struct jit_file *file, bool rewritten, bool last);

void jit_file_init(struct jit_file *file, struct jit_owner *owner);
void jit_file_deinit(struct jit_file *file);
/*
 * Has @read take what is new, if the file was last looked at before @time. If this is the @last
 * chance, it does so however recent or costly the look before was. Returns whether it has changed.
 */
bool jit_file_refresh(struct jit_file *file, u64 time, bool last, jit_file_reader *read);
/* Sets *@start to where reading goes on in a file of @size bytes, and returns where it ends. */
u64 jit_file_unread(const struct jit_file *file, u64 size, u64 *start);
void jit_file_count_loss(struct jit_file *file, enum symfile_result result);

#endif
