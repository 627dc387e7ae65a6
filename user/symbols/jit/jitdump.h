/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads jit-PID.dump, in which a runtime logs each function with its time and its lines. */
#ifndef WPLAT_SYMBOLS_JIT_JITDUMP_H
#define WPLAT_SYMBOLS_JIT_JITDUMP_H

#include "symbols/jit/file.h"
#include "symbols/jit/table.h"

struct jitdump {
	struct jit_file file;
	struct jit_table table;
	bool other_clock; /* the samples' times are not CLOCK_MONOTONIC's */
	bool timed;	  /* its times can be compared with theirs */
	bool broken;	  /* no more of it can be read */
	bool whole;	  /* it ends with a record, so its writer is taken to hold nothing back */
	u64 latest;	  /* the time of the last record */
	u32 line_bias;	  /* what its writer adds to the address of each line */
	/* Lines come before their code: those from this one on are for the code at this address. */
	u32 first_new_line;
	u64 new_lines_address;
};

/* A runtime announces its file by mapping it as code. */
bool jitdump_is_named(const char *path);
/* For jit_file_refresh(), on a dump's ->file. */
void jitdump_read(struct jit_file *file, bool rewritten, bool last);

/* Whether a record that is yet to be written out may replace code that ran at @time. */
static inline bool jitdump_lags(const struct jitdump *dump, u64 time)
{
	return dump->file.path && dump->file.owner->live && !dump->whole && !dump->broken &&
	       time > dump->latest;
}

#endif
