/* SPDX-License-Identifier: GPL-2.0-only */
/* Findings and estimates, in plain words. */
#ifndef WPLAT_RENDER_FORMAT_ADVICE_H
#define WPLAT_RENDER_FORMAT_ADVICE_H

#include <stdio.h>

#include "analysis/build/findings.h"
#include "analysis/build/what_if.h"
#include "analysis/waits/path.h"

/* These return a sentence for the caller to free. It holds names as they were recorded. */
char *advice_for_finding(const struct names *names, const struct finding *finding);
/* What follows "waited", such as "for the disk". @waker may be NULL. */
char *advice_for_cause(enum cause cause, const char *waker);
/* Why a job started no sooner, or NULL. */
char *advice_for_start(const struct names *names, const struct path_reason *reason);

void advice_put_findings(FILE *out, const struct names *names, const struct findings *findings);
/* @findings has an entry for each scope. Where there are several, the headings name them. */
void advice_put_all_findings(FILE *out, const struct selection *selection,
			     const struct findings *findings);
/* "xz 4x as fast", and so on. */
void advice_put_changes(FILE *out, const change_vec *changes);
void advice_put_estimate(FILE *out, const struct scope *scope, const change_vec *changes,
			 const struct estimate *estimate);

#endif
