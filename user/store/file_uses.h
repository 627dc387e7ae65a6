/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that say which files a process read or wrote. */
#ifndef WPLAT_STORE_FILE_USES_H
#define WPLAT_STORE_FILE_USES_H

#include "store/recording.h"

/* Puts them in the order that file_uses_encode() needs. */
void file_uses_sort(struct file_use *uses, size_t count);
/* Appends the body of one record, and returns how many of the uses it holds. */
size_t file_uses_encode(const struct file_use *uses, size_t count, byte_vec *body);

/* Loads one record. Its reads may be put off until every write is known. */
void file_uses_load(struct recording *rec, struct cursor *in);
/* Loads what was put off. Returns false if that is malformed. */
bool file_uses_finish(struct recording *rec);

#endif
