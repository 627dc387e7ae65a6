/* SPDX-License-Identifier: GPL-2.0-only */
/* Which function on a holder's stack had the lock. Taking a free lock leaves no record to say so. */
#ifndef WPLAT_ANALYSIS_SPANS_HOLDER_FUNCTION_H
#define WPLAT_ANALYSIS_SPANS_HOLDER_FUNCTION_H

#include "analysis/model/holders.h"
#include "analysis/service/call_sites.h"

/* The name of one of the program's functions on the stack of @activity, or NAME_UNKNOWN. */
u32 holder_function(const struct call_sites *sites, const struct wakeups *wakeups,
		    const struct wait *wait, const struct activity *activity);

#endif
