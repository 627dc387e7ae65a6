// SPDX-License-Identifier: GPL-2.0-only
#include <sys/uio.h>

#include "symbols/jit/v8_frame.h"

/* x86-64 code: push rbp, mov rbp,rsp. Baseline code calls a builtin for that, within a few bytes. */
#define PROLOGUE "\x55\x48\x89\xe5"
#define MAX_PROLOGUE_BYTES 192
#define BASELINE_PROLOGUE_BYTES 16

/* After pop rbp come: cmp rcx,N; jg; ret N. */
static bool is_returning(const u8 *code)
{
	if (!memcmp(code, "\x48\x83\xf9", 3))
		code += 4;
	if (*code == 0x7f)
		code += 2;
	return *code == 0xc2 || *code == 0xc3;
}

static bool has_frame(u32 pid, u64 start, u64 pc)
{
	u8 head[MAX_PROLOGUE_BYTES], here[8];
	struct iovec to[] = { { here, sizeof(here) }, { head, sizeof(head) } };
	struct iovec from[] = { { (void *)(size_t)pc, sizeof(here) },
				{ (void *)(size_t)start, sizeof(head) } };
	ssize_t got = process_vm_readv((pid_t)pid, to, 2, from, 2, 0) - (ssize_t)sizeof(here);
	const u8 *prologue;

	if (got <= 0)
		return pc - start > MAX_PROLOGUE_BYTES;
	prologue = memmem(head, got, PROLOGUE, strlen(PROLOGUE));
	return !is_returning(here) && pc - start >= (prologue ? prologue - head + strlen(PROLOGUE) :
								BASELINE_PROLOGUE_BYTES);
}

bool v8_frame_unwind(struct machine *machine, u32 pid, u64 start)
{
	u64 *regs = machine->regs, fp = regs[ARCH_REG_FP], caller_fp, caller_pc;

	if (ARCH_REG_LINK || !machine_read(machine, fp, &caller_fp) ||
	    !machine_read(machine, fp + sizeof(u64), &caller_pc) ||
	    !has_frame(pid, start, regs[ARCH_REG_PC]))
		return false;
	regs[ARCH_REG_PC] = caller_pc;
	regs[ARCH_REG_SP] = fp + 2 * sizeof(u64);
	regs[ARCH_REG_FP] = caller_fp;
	return true;
}
