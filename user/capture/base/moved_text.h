/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * To get huge pages, some programs copy their code into other memory and put that in its place. The
 * copy goes on being named from the file.
 */
#ifndef WPLAT_CAPTURE_BASE_MOVED_TEXT_H
#define WPLAT_CAPTURE_BASE_MOVED_TEXT_H

#include "capture/base/batch.h"
#include "util/proc_maps.h"

/* For the flags of a RECORD_MAP. */
#define RECORD_MAP_MAY_BE_COPY (1U << 0)

struct moved_text {
	struct mapping_notice source; /* a part of the file that is still mapped */
	struct mapping code;	      /* where its code would be mapped; ->file is not set */
};

/* By the path of a mapping: anonymous memory, or a file that was unlinked first. */
bool moved_text_may_be_at(const char *path);
/* Whether line @index of a process's maps lies where a file that it has loaded keeps its code. */
bool moved_text_find(u32 pid, const maps_line_vec *lines, size_t index, struct moved_text *found);
/* As spaces_map(), but a copy does not replace its original. @live: the process is here, now. */
void moved_text_map(struct spaces *spaces, const struct record_map *record, bool live);

#endif
