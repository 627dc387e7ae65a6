/* SPDX-License-Identifier: GPL-2.0-only */
/* Which program read what another had written. */
#ifndef WPLAT_ANALYSIS_MODEL_FILE_EDGES_H
#define WPLAT_ANALYSIS_MODEL_FILE_EDGES_H

#include "analysis/model/steps.h"

struct file_edge {
	u32 writer; /* a program, as is the next */
	u32 reader;
	u64 written; /* when */
	u32 path;    /* a string */
	bool shared; /* many steps wrote the file, as with a cache's counters or a log */
};

typedef VEC(struct file_edge) file_edge_vec;

/*
 * Pairs each read with the latest write before it, if that was another step's. A driver's writes
 * are passed over: Go's stamps each archive after the compiler has made it.
 */
void file_edges_find(const struct recording *rec, const struct steps *steps, file_edge_vec *edges);

#endif
