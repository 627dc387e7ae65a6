/* SPDX-License-Identifier: GPL-2.0-only */
/* What record says when it is done. */
#ifndef WPLAT_CMD_RECORD_SUMMARY_H
#define WPLAT_CMD_RECORD_SUMMARY_H

#include "capture/session/session.h"

/* With a NULL @path it leaves out the line about the file. */
void record_summary_show(const struct session *session, const char *path, bool quiet);
/* The part of it that says if the target seems to have missed the work. */
void record_summary_note_target(const struct session *session);

#endif
