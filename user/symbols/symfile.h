/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens the files that names come from: binaries, debug files and JIT maps, whose paths other users
 * control. The recorder never holds a file on a server: reading that, or even closing it, could
 * block for good. It gets a copy instead.
 */
#ifndef WPLAT_SYMBOLS_SYMFILE_H
#define WPLAT_SYMBOLS_SYMFILE_H

#include <sys/stat.h>

#include "util/base.h"

/* For all copies together. Those that are only a precaution stop at half of it. */
#define SYMFILE_COPY_BUDGET (256ULL << 20)

/* Of several attempts to find one file, the one that comes last in this list is the outcome. */
enum symfile_result {
	SYMFILE_MISSING,
	SYMFILE_REFUSED, /* it is behind another user's link, or is not the process's to read */
	SYMFILE_NO_ROOM, /* for a descriptor or a copy */
	SYMFILE_SLOW,
	SYMFILE_TOO_LONG,
	SYMFILE_OPENED,
};

struct symfile {
	int fd;
	struct stat status; /* of the original */
	u64 copied;	    /* bytes of the budget, if ->fd is a copy */
	bool remote;
};

/* Copies what is needed, to the same offsets. Returns false, at once, if that is over @room. */
typedef bool symfile_copier(int from, int to, u64 room, const void *context);

struct symfile_request {
	u32 pid;	  /* whose root the path is under, or 0 for ours */
	const char *path; /* or NULL for what the process has mapped, as proc_find_mapped() */
	u64 start;
	u64 end;
	bool local_only; /* a file on a server gives SYMFILE_SLOW, with no wait */
	/* These may run in another process. The first returns SYMFILE_OPENED if the file will do. */
	enum symfile_result (*check)(int fd, const struct stat *status, const void *context);
	symfile_copier *copy;
	const void *context;
};

/* Sets *@file only if it returns SYMFILE_OPENED. */
enum symfile_result symfile_open(struct symfile *file, const struct symfile_request *request);
/* Swaps a file that a build may yet write over for a copy, if there is room. */
void symfile_snapshot(struct symfile *file, symfile_copier *copy);
/* False if descriptors are about to run out, and it should be opened again when it is needed. */
bool symfile_may_be_held(const struct symfile *file);
/* Gives back its part of the budget too. It leaves ->fd at -1, on which it does nothing. */
void symfile_close(struct symfile *file);
/* For a copy whose descriptor was given away. */
void symfile_release_budget(u64 copied);
/* For copiers. */
bool symfile_copy_range(int from, int to, u64 start, u64 end);

/* Counts a file whose names are lost in this way. */
void symfile_count_loss(enum symfile_result result);
/* Returns the count since the last call. */
u64 symfile_take_losses(enum symfile_result result);

#endif
