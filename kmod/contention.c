// SPDX-License-Identifier: GPL-2.0-only
/*
 * Debug builds only. A few CPUs hardly ever meet at a ledger. With contend_every=N, one in N
 * direct attempts fails, and a combining CPU is delayed before it takes its batch and under the
 * ledger's lock, so that others run into it. Three more parameters count what came of that.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <wplat/port.h>

#define DELAY_US 20

static unsigned int contend_every;
module_param(contend_every, uint, 0444);
MODULE_PARM_DESC(contend_every, "Find the ledger busy one time in N");

static atomic_t counts[WPLAT_NR_CONTENTIONS];
module_param_named(nr_queued, counts[WPLAT_CONTENTION_QUEUED].counter, int, 0444);
MODULE_PARM_DESC(nr_queued, "Requests that were queued at a combiner");
module_param_named(nr_combined, counts[WPLAT_CONTENTION_COMBINED].counter, int, 0444);
MODULE_PARM_DESC(nr_combined, "Batches with the requests of several CPUs");
module_param_named(nr_blocked, counts[WPLAT_CONTENTION_BLOCKED].counter, int, 0444);
MODULE_PARM_DESC(nr_blocked, "Batches that found a writer at the ledger");

static DEFINE_PER_CPU(unsigned int, chances);

bool wplat_contention_forced(void)
{
	/* They fail in pairs, since a switch within one scope tries twice. */
	return contend_every && this_cpu_inc_return(chances) / 2 % contend_every == 0;
}

void wplat_contention_delay(void)
{
	if (contend_every)
		udelay(DELAY_US);
}

void wplat_contention_count(enum wplat_contention kind, bool happened)
{
	if (happened)
		atomic_inc(&counts[kind]);
}
