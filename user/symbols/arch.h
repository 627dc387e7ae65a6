/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool must know of the machine's registers and code. */
#ifndef WPLAT_SYMBOLS_ARCH_H
#define WPLAT_SYMBOLS_ARCH_H

#include <asm/perf_regs.h>
#include <elf.h>

#include "util/base.h"

#ifndef __x86_64__
#error "wplat supports x86-64"
#endif

/* By DWARF number, with the program counter last, as in a sample. */
#define ARCH_NR_REGS 17
#define ARCH_REG_FP 6
#define ARCH_REG_SP 7
#define ARCH_REG_PC 16

/* perf's number for each of them. */
#define ARCH_PERF_REGS                                                                          \
	{                                                                                       \
		PERF_REG_X86_AX, PERF_REG_X86_DX, PERF_REG_X86_CX, PERF_REG_X86_BX,             \
			PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP,     \
			PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11,   \
			PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15, \
			PERF_REG_X86_IP                                                         \
	}

#define ARCH_RELOCATION_INDIRECT R_X86_64_IRELATIVE

/* The size of each stub in a PLT section, whose header may have @declared it. */
size_t arch_stub_size(const u8 *code, size_t size, u64 declared);
/* The address of the GOT slot that the stub at @address jumps through, or 0. */
u64 arch_stub_slot(const u8 *code, size_t size, u64 address);

#endif
