/* SPDX-License-Identifier: GPL-2.0-only */
/* What record says of its spans when it ends. */
#ifndef WPLAT_CMD_SPAN_SUMMARY_H
#define WPLAT_CMD_SPAN_SUMMARY_H

#include "capture/session/session.h"

/* As in "1,200 spans, ", or "" without --span. The caller frees it. */
char *span_summary_count(const struct session *session);
/* The cost of each kind's probes, and any harm that they did. @cpu_ns is the target's. */
void span_summary_show(const struct session *session, u64 cpu_ns, bool quiet);

#endif
