/* SPDX-License-Identifier: GPL-2.0-only */
/* Appends to a recording. */
#ifndef WPLAT_STORE_WRITER_H
#define WPLAT_STORE_WRITER_H

#include "store/format.h"
#include "util/error.h"

struct writer;

/* The descriptor stays the caller's. A failed write sticks, and writer_commit() reports it. */
struct writer *writer_create(int fd);
void writer_destroy(struct writer *writer);

void writer_info(struct writer *writer, const char *key, const char *value);
/* Writes nothing for 0. */
void writer_info_number(struct writer *writer, const char *key, u64 value);

/* These return an id. Strings and stacks are interned; the caller remembers the rest. */
/* A stack has at most FORMAT_MAX_DEPTH frames. */
u32 writer_string(struct writer *writer, const char *text);
u32 writer_dso(struct writer *writer, const struct dso *dso);
u32 writer_symbol(struct writer *writer, const struct symbol *symbol);
u32 writer_frame(struct writer *writer, const struct frame *frame);
u32 writer_wait_object(struct writer *writer, const struct wait_object *object);
u32 writer_stack(struct writer *writer, const u32 *outermost_first, size_t count);

/* For a symbol whose name was not known at first. */
void writer_name_symbol(struct writer *writer, u32 symbol, const char *name);
/* The same, with the source line of its @frame. @name and @file are strings. */
void writer_name_frame(struct writer *writer, u32 symbol, u32 name, u32 frame, u32 file, u32 line);

/* Naming a scope again renames it. */
void writer_scope(struct writer *writer, u32 scope, const char *name);
/* @levels and @gathered are the time since the last such record; the rest are totals. */
void writer_scope_time(struct writer *writer, u32 scope, u64 began, u64 until, const u64 *levels,
		       size_t nr_levels);
void writer_account(struct writer *writer, const struct account_label *label);
void writer_account_time(struct writer *writer, u64 account, struct weight gathered,
			 struct weight lost);
/* Each of these two replaces the one before. */
void writer_open_gap(struct writer *writer, u32 scope, u64 gap_ns);
void writer_account_waits(struct writer *writer, u64 account, const struct wplat_waits *waits);
void writer_wait(struct writer *writer, const struct wait *wait);
void writer_delay_share(struct writer *writer, const struct delay_share *share);
void writer_sample(struct writer *writer, const struct sample *sample);
void writer_task_event(struct writer *writer, const struct task_event *event);
/* Sorts them. The more that come at once, the less room each takes. */
void writer_file_uses(struct writer *writer, struct file_use *uses, size_t count);
void writer_loss(struct writer *writer, enum loss_cause cause, u64 count);

/* Writes out all so far. Call it when the totals balance: a reader can stop here. */
struct error *writer_commit(struct writer *writer, bool last);
u64 writer_size(const struct writer *writer);

#endif
