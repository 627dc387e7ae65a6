/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the records of a chunk. Private to the reader. */
#ifndef WPLAT_STORE_RECORDS_H
#define WPLAT_STORE_RECORDS_H

#include "store/recording.h"

/* Returns false if the record is not valid. One of an unknown kind is skipped. */
bool record_load(struct recording *rec, u64 tag, struct cursor *in);

#endif
