// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing says whether a thread runs Go, so a word is taken for a goroutine only if it points at
 * bounds that could be those of the stack in use. A wrong guess can only shorten a copy.
 */
#include <linux/limits.h>
#include <linux/log2.h>

#include "compat/arch.h"
#include "goroutine.h"

#define MIN_STACK_BYTES 2048

/* The start of the runtime's struct g. Its struct m starts with the g of the system stack. */
struct goroutine {
	u64 stack_low;
	u64 stack_high;
	u64 unused[4];
	u64 machine;
};

static bool read_aligned(void *to, unsigned long from, unsigned long bytes)
{
	return from >= PAGE_SIZE && IS_ALIGNED(from, 8) && wplat_arch_read_user(to, from, bytes);
}

static bool read_goroutine(struct goroutine *g, unsigned long address)
{
	return read_aligned(g, address, sizeof(*g)) &&
	       g->stack_high - g->stack_low >= MIN_STACK_BYTES &&
	       is_power_of_2(g->stack_high - g->stack_low);
}

static bool holds(const struct goroutine *g, unsigned long sp)
{
	return g->stack_low <= sp && sp < g->stack_high;
}

static unsigned long span_from(unsigned long address, unsigned long sp)
{
	struct goroutine g;

	if (!read_goroutine(&g, address))
		return ULONG_MAX;
	/* A goroutine calls the vDSO on its thread's system stack, and stays the running one. */
	if (holds(&g, sp) || (read_aligned(&address, g.machine, sizeof(address)) &&
			      read_goroutine(&g, address) && holds(&g, sp)))
		return g.stack_high - sp;
	return ULONG_MAX;
}

unsigned long wplat_goroutine_stack_span(struct pt_regs *user)
{
	unsigned long sp = user_stack_pointer(user), saved;
	unsigned long span = span_from(wplat_arch_goroutine(user), sp);

	/* Assembly may reuse the register. On x86-64 a copy is kept below the thread pointer. */
	if (span == ULONG_MAX &&
	    read_aligned(&saved, wplat_arch_thread_pointer() - sizeof(saved), sizeof(saved)))
		span = span_from(saved, sp);
	return span;
}

/* The system stack may be the one that the thread started with, of any size. */
static bool system_stack_holds(unsigned long address, unsigned long sp)
{
	struct goroutine g, system;

	return read_aligned(&g, address, sizeof(g)) && g.stack_low < g.stack_high &&
	       read_aligned(&address, g.machine, sizeof(address)) &&
	       read_aligned(&system, address, sizeof(system)) && system.machine == g.machine &&
	       holds(&system, sp);
}

bool wplat_goroutine_on_system_stack(struct pt_regs *user)
{
	unsigned long sp = user_stack_pointer(user), saved;

	return system_stack_holds(wplat_arch_goroutine(user), sp) ||
	       (read_aligned(&saved, wplat_arch_thread_pointer() - sizeof(saved), sizeof(saved)) &&
		system_stack_holds(saved, sp));
}

u64 wplat_goroutine_stack_top(unsigned long address)
{
	u64 top;

	address += offsetof(struct goroutine, stack_high);
	return read_aligned(&top, address, sizeof(top)) ? top : 0;
}
