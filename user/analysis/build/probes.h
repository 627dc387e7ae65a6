/* SPDX-License-Identifier: GPL-2.0-only */
/* The small compiles with which a build asks about its machine, and whose answers do not change. */
#ifndef WPLAT_ANALYSIS_BUILD_PROBES_H
#define WPLAT_ANALYSIS_BUILD_PROBES_H

#include "analysis/build/findings.h"

/* Sets the paces of the probes to 0. The finding has no time if there are too few to mention. */
struct finding probes_find(const struct jobs *jobs, const struct names *names, struct pace *paces);

#endif
