/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader should know about a recording that was made from a perf.data. */
#ifndef WPLAT_CMD_IMPORT_NOTES_H
#define WPLAT_CMD_IMPORT_NOTES_H

#include "store/recording.h"

void import_notes_print(const struct recording *rec, const char *path);

#endif
