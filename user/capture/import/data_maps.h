/* SPDX-License-Identifier: GPL-2.0-only */
/* What each process of a perf.data file has mapped, code or data. No file is opened. */
#ifndef WPLAT_CAPTURE_IMPORT_DATA_MAPS_H
#define WPLAT_CAPTURE_IMPORT_DATA_MAPS_H

#include "capture/perf/records.h"
#include "symbols/spaces.h"

struct data_maps {
	struct spaces spaces;
	struct file_table table; /* only for its lock */
	struct interner keys;
	VEC(struct data_object *) objects; /* by key */
};

/* Where an address lies. The names last as long as the maps. */
struct data_place {
	const char *object; /* "" if nothing is known to be mapped there */
	const char *shared; /* the name of memory that processes may share; otherwise NULL */
	u64 offset;	    /* within that */
};

void data_maps_init(struct data_maps *maps);
void data_maps_deinit(struct data_maps *maps);
/* Takes any of the kernel's records, in time order. */
void data_maps_take(struct data_maps *maps, const struct perf_record *record);
struct data_place data_maps_find(const struct data_maps *maps, u32 pid, u64 address);

#endif
