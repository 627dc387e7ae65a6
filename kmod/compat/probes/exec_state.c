// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>
#include <linux/sched/exec_state.h>

static inline bool probe(struct task_exec_state *state)
{
	return state->dumpable == TASK_DUMPABLE_OWNER;
}
