/* SPDX-License-Identifier: GPL-2.0-only */
/* The user behind sudo. */
#ifndef WPLAT_CAPTURE_SESSION_INVOKER_H
#define WPLAT_CAPTURE_SESSION_INVOKER_H

#include <sys/types.h>

#include "util/error.h"

struct invoker {
	uid_t uid;
	gid_t gid;
	char *name; /* these three are NULL for a user who is not in the password database */
	char *home;
	char *shell;
};

/* Returns whether sudo ran wplat for a user other than root. Only then is @invoker set. */
bool invoker_init(struct invoker *invoker);
void invoker_deinit(struct invoker *invoker);
/* For good, with that user's groups and HOME. Returns -1 and sets errno on failure. */
int invoker_become(const struct invoker *invoker);

#endif
