// SPDX-License-Identifier: GPL-2.0-only
#include "sleep.h"

/*
 * No saved register holds a fault's address, and the CPU's own does so only until its next fault.
 * So the first look is the one to keep. A fault is counted when it is over, however often it slept.
 */
void wplat_sleep_note_fault(struct wplat_sleep *sleep, struct task_struct *task)
{
	u32 fault =
		instruction_pointer(task_pt_regs(task)) + ((task->min_flt + task->maj_flt) << 16);

	if (sleep->fault != fault)
		sleep->fault_address = wplat_arch_fault_address();
	sleep->fault = fault;
}
