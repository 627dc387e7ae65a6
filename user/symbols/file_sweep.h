/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a file table small in a session that sees new binaries for ever. */
#ifndef WPLAT_SYMBOLS_FILE_SWEEP_H
#define WPLAT_SYMBOLS_FILE_SWEEP_H

#include "symbols/files.h"

/* For the thread that parses, while it has no pointer to a file that it holds no reference to. */
void file_table_unload_unmapped(struct file_table *table);
/* For the thread that pins. Once there are enough, it frees those that are unmapped and unloaded. */
void file_table_sweep(struct file_table *table);

#endif
