/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes the selected scopes and stretch as a recording of their own. A report on it has the rows
 * that a report on the selection has, and it holds only what those need.
 */
#ifndef WPLAT_CUT_CUT_H
#define WPLAT_CUT_CUT_H

#include "analysis/query/selection.h"

/* Fails if no cut of it would be true. The recording must have been opened with COPIER_READS. */
struct error *cut_check(const struct selection *selection);
/* The selection has no filter but a scope and a time, and shows an event of WANT_TIME. */
struct error *cut_write(struct selection *selection, int fd);

#endif
