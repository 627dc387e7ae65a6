/* SPDX-License-Identifier: GPL-2.0-only */
/* The info that a session gives once, and that every segment needs. */
#ifndef WPLAT_CAPTURE_RECORDER_CARRIED_INFOS_H
#define WPLAT_CAPTURE_RECORDER_CARRIED_INFOS_H

#include "store/writer.h"
#include "util/map.h"

/* All zeros is an empty table. */
struct carried_infos {
	struct interner keys;
	VEC(char *) values; /* by the key's id */
};

void carried_infos_set(struct carried_infos *infos, const char *key, const char *value);
void carried_infos_repeat(const struct carried_infos *infos, struct writer *writer);
void carried_infos_deinit(struct carried_infos *infos);

#endif
