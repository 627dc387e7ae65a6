// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/sched.h>

static inline void probe(void (*callback)(void *, bool, struct task_struct *, struct task_struct *,
					  unsigned int))
{
	check_trace_callback_type_sched_switch(callback);
}
