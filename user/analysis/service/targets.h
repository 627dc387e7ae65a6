/* SPDX-License-Identifier: GPL-2.0-only */
/* What sort of work a scope holds, which decides the advice that suits it. */
#ifndef WPLAT_ANALYSIS_SERVICE_TARGETS_H
#define WPLAT_ANALYSIS_SERVICE_TARGETS_H

#include "analysis/query/selection.h"

enum target {
	TARGET_BUILD,	/* a build tool or compilers ran in it */
	TARGET_SCRIPT,	/* a command that runs one short program after another */
	TARGET_SERVICE, /* processes that stay, and may be waiting for work */
};

/* By place, for the caller to free. It needs a recording with details. */
enum target *targets_create(struct selection *selection);

#endif
