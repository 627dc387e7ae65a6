// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>
#include <trace/events/task.h>

static inline void probe(void (*callback)(void *, struct task_struct *, u64))
{
	check_trace_callback_type_task_newtask(callback);
}
