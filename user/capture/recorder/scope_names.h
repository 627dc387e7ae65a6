/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what scopes are called, from an engine's records. */
#ifndef WPLAT_CAPTURE_RECORDER_SCOPE_NAMES_H
#define WPLAT_CAPTURE_RECORDER_SCOPE_NAMES_H

#include "capture/base/cgroup_names.h"
#include "capture/base/options.h"

struct scope_names {
	const struct target *target;
	struct cgroup_names *cgroups;
	struct map unnamed; /* split by process, with no account yet */
	/* When the account that named each was opened: a checkpoint's accounts come in any order. */
	struct map named_at;
};

/* Both take the first record of a scope or an account. The name lasts until the next call. */
const char *scope_names_first(struct scope_names *names, const struct wplat_record_scope *record);
/* A new name for the account's scope, for the caller to free; or NULL. */
char *scope_names_next(struct scope_names *names, const struct wplat_record_account *record);
void scope_names_end_checkpoint(struct scope_names *names);
void scope_names_deinit(struct scope_names *names);

#endif
