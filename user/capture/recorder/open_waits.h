/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the sleeps that outlast the recording, for which an engine has no record. */
#ifndef WPLAT_CAPTURE_RECORDER_OPEN_WAITS_H
#define WPLAT_CAPTURE_RECORDER_OPEN_WAITS_H

#include "capture/base/cgroup_names.h"
#include "capture/base/options.h"
#include "capture/recorder/threads.h"
#include "store/writer.h"

struct live_scope {
	u32 id;
	u64 began;
	u64 until;
};

/* Set the pointers, and leave the rest zero. */
struct open_waits {
	const struct target *target;
	struct cgroup_names *cgroups;
	bool in_segments; /* so an account may have no label in this file */
	/* The scopes in the checkpoint that is being read. The maps give 1 + an index. */
	VEC(struct live_scope) scopes;
	struct map by_id;
	struct map by_key; /* when split: by pid, or by the cgroup's index in the next */
	struct interner cgroup_names;
};

void open_waits_take_scope(struct open_waits *open, const struct wplat_record_scope *record);
/* At the end of the last checkpoint in a file. */
void open_waits_write(struct open_waits *open, const struct threads *threads,
		      struct writer *writer);
/* At the end of any. */
void open_waits_forget_scopes(struct open_waits *open);

#endif
