/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins what segments say of how they were recorded. The runs of a folder need not agree. */
#ifndef WPLAT_JOIN_INFOS_H
#define WPLAT_JOIN_INFOS_H

#include "store/writer.h"
#include "store/recording.h"

struct joined_info {
	char *value;   /* NULL if no segment has had it */
	char *earlier; /* the latest value that differs from it, or NULL */
};

/* All zeros is empty. */
struct joined_infos {
	struct interner keys;
	VEC(struct joined_info) by_key;
};

/* Whether what it says of a recording is as true of any stretch of it, and of a longer one. */
bool info_key_holds_for_parts(const char *key);

/* A run's counts are of all of it, so they are only written @with_counts. */
void joined_infos_take(struct joined_infos *infos, const struct recording *rec,
		       struct writer *writer, bool with_counts);
void joined_infos_write(struct joined_infos *infos, struct writer *writer);
const struct joined_info *joined_infos_get(struct joined_infos *infos, const char *key);
void joined_infos_deinit(struct joined_infos *infos);

#endif
