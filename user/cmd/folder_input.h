/* SPDX-License-Identifier: GPL-2.0-only */
/* -i FOLDER, and what there is to say about the gaps in one. */
#ifndef WPLAT_CMD_FOLDER_INPUT_H
#define WPLAT_CMD_FOLDER_INPUT_H

#include "analysis/query/selection.h"

/*
 * Writes what @window needs of the folder to the empty file @fd, as one recording. It warns of the
 * segments that it cannot use. Exits on failure, and for a @copy also if a record is of an unknown type.
 */
void folder_input_join(const char *path, const struct window *window, bool copy, int fd);
/* Of the gaps and the steps of the clock in the selected stretch. */
void folder_input_note_breaks(const char *path, const struct selection *selection);

#endif
