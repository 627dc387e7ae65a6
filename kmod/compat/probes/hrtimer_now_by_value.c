// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/timer.h>

static inline void probe(void (*callback)(void *, struct hrtimer *, ktime_t))
{
	check_trace_callback_type_hrtimer_expire_entry(callback);
}
