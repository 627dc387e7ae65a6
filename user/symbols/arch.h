/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool must know of the machine's registers and code. */
#ifndef WPLAT_SYMBOLS_ARCH_H
#define WPLAT_SYMBOLS_ARCH_H

#include <asm/perf_regs.h>
#include <elf.h>
#include <signal.h>

#include "util/base.h"

/*
 * Registers go by their DWARF numbers, with the program counter last, as in a sample.
 *
 * ARCH_REG_LINK	where a call leaves its return address, or 0 if it pushes that
 * ARCH_PERF_REGS	perf's number for each register
 * ARCH_SIGNAL_REGS	where the registers are in a signal's frame, or 0 if unwind rules say so
 */
#if defined(__x86_64__)

#define ARCH_NR_REGS 17
#define ARCH_REG_FP 6
#define ARCH_REG_SP 7
#define ARCH_REG_PC 16
#define ARCH_REG_LINK 0
#define ARCH_SIGNAL_REGS 0
#define ARCH_RELOCATION_INDIRECT R_X86_64_IRELATIVE
#define ARCH_RELOCATION_RELATIVE R_X86_64_RELATIVE
#define ARCH_PERF_REGS                                                                          \
	{                                                                                       \
		PERF_REG_X86_AX, PERF_REG_X86_DX, PERF_REG_X86_CX, PERF_REG_X86_BX,             \
			PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP,     \
			PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11,   \
			PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15, \
			PERF_REG_X86_IP                                                         \
	}

#elif defined(__aarch64__)

#define ARCH_NR_REGS 33
#define ARCH_REG_FP 29
#define ARCH_REG_LINK 30
#define ARCH_REG_SP 31
#define ARCH_REG_PC 32
#define ARCH_SIGNAL_REGS (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs))
#define ARCH_RELOCATION_INDIRECT R_AARCH64_IRELATIVE
#define ARCH_RELOCATION_RELATIVE R_AARCH64_RELATIVE
#define ARCH_PERF_REGS                                                                            \
	{                                                                                         \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                    \
	}

#else
#error "wplat supports x86-64 and arm64"
#endif

/* The address in a @saved return address, which pointer authentication may have signed. */
u64 arch_return_address(u64 saved);

/* Where the stubs of a PLT section start, if that is no multiple of their size. */
size_t arch_stub_start(const u8 *code, size_t size);
/* The size of each stub in a PLT section, whose header may have @declared it. */
size_t arch_stub_size(const u8 *code, size_t size, u64 declared);
/* The address of the GOT slot that the stub at @address jumps through, or 0. */
u64 arch_stub_slot(const u8 *code, size_t size, u64 address);

#endif
