/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages on standard error. Only cmd/ prints them, and only cmd/ exits. */
#ifndef WPLAT_CMD_MESSAGE_H
#define WPLAT_CMD_MESSAGE_H

#include "render/format/note.h"
#include "store/losses.h"
#include "util/error.h"

#define EXIT_USAGE 2

PRINTF_LIKE(1) void message_note(const char *format, ...);
/* These free the error. */
void message_warn(struct error *error);
void message_error(struct error *error);
/* Exits with a failure, unless @error is NULL. */
void message_check(struct error *error);
void message_losses(const u64 losses[NR_LOSS_CAUSES]);
/* From now on, each new note or warning is also added to @notes, unless that is NULL. */
void message_keep(note_vec *notes);
/* The same, and they are not printed. @topic may be NULL. */
void message_only_keep(note_vec *notes, const char *topic);
/* A line that the next message replaces. Shown only on a terminal. */
PRINTF_LIKE(2) void message_progress(bool in_title, const char *format, ...);
void message_clear_progress(void);

#endif
