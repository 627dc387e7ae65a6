/* SPDX-License-Identifier: GPL-2.0-only */
/* Which binaries lack symbols, and for how much of the time. */
#ifndef WPLAT_ANALYSIS_PROFILE_NAMELESS_H
#define WPLAT_ANALYSIS_PROFILE_NAMELESS_H

#include "analysis/profile/profile.h"

struct nameless {
	const struct dso *dso;	/* one of those with this path */
	struct measure measure; /* of the samples that fell in it and have no name */
};

typedef VEC(struct nameless) nameless_vec;

/* If the profile shows functions: those with a hundredth of its scopes' time, the worst first. */
void nameless_find(const struct profile *profile, nameless_vec *list);

#endif
