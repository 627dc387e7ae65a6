// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/window.h"

static u64 offset_of(struct moment moment, u64 length)
{
	return moment.ns + (u64)(moment.fraction * (double)length);
}

struct error *window_resolve(const struct window *window, const struct recording *rec, u64 *from,
			     u64 *to)
{
	u64 length = rec->ended - rec->began;
	u64 first = offset_of(window->from, length), last = offset_of(window->to, length);
	/* As in perf, times can also be those of the clock, which script prints. */
	u64 origin = first >= length ? 0 : rec->began;

	/* A slice can hang over either end of the recording. */
	*from = window->given && first ? origin + first : 0;
	*to = window->given && window->to.fraction < 1 && origin + last < rec->ended ?
		      origin + last :
		      ~0ULL;
	if (!window->given || overlap(rec->began, rec->ended, *from, *to))
		return NULL;
	return error_remedy(
		error_create("--time names no part of the recording"),
		"it runs from 0 to %.3f seconds, and the start must come before the end",
		(double)length / NS_PER_S);
}
