// SPDX-License-Identifier: GPL-2.0-only
/*
 * Debug builds only. With nmi_every=N, one recording takes all its samples in NMI context, and
 * gets a further NMI at every Nth ledger write or ring write, in the middle of it.
 */
#include <linux/module.h>
#include <linux/nmi.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <wplat/uapi.h>

#include "nmi.h"

static unsigned int nmi_every;
module_param(nmi_every, uint, 0444);
MODULE_PARM_DESC(nmi_every, "Sample from NMIs, and raise one in every Nth critical section");

static struct wplat_recording *recording;
static wplat_nmi_sample_t *take_sample; /* set before recording is */
static DEFINE_PER_CPU(bool, expected);
static DEFINE_PER_CPU(struct pt_regs *, diverted_regs);
static DEFINE_PER_CPU(unsigned int, chances);

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	/* Pairs with wplat_nmi_attach(). */
	struct wplat_recording *rec = smp_load_acquire(&recording);

	if (!this_cpu_read(expected))
		return NMI_DONE;
	if (rec)
		take_sample(rec, this_cpu_read(diverted_regs) ?: regs);
	this_cpu_write(expected, false);
	return NMI_HANDLED;
}

/* Interrupts are off throughout, so wplat_nmi_detach()'s grace period waits for this. */
static void raise_nmi(struct pt_regs *regs)
{
	this_cpu_write(diverted_regs, regs);
	this_cpu_write(expected, true);
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	while (this_cpu_read(expected))
		cpu_relax();
}

static DEFINE_MUTEX(recording_mutex);

void wplat_nmi_attach(struct wplat_recording *rec, wplat_nmi_sample_t *sample)
{
	mutex_lock(&recording_mutex);
	if (nmi_every && !recording &&
	    !register_nmi_handler(NMI_LOCAL, handle_nmi, 0, WPLAT_NAME)) {
		take_sample = sample;
		/* Pairs with handle_nmi(). */
		smp_store_release(&recording, rec);
	}
	mutex_unlock(&recording_mutex);
}

void wplat_nmi_detach(struct wplat_recording *rec)
{
	mutex_lock(&recording_mutex);
	if (recording == rec) {
		WRITE_ONCE(recording, NULL);
		synchronize_rcu();
		unregister_nmi_handler(NMI_LOCAL, WPLAT_NAME);
	}
	mutex_unlock(&recording_mutex);
}

bool wplat_nmi_divert(struct wplat_recording *rec, struct pt_regs *regs)
{
	if (rec != READ_ONCE(recording) || in_nmi())
		return false;
	raise_nmi(regs);
	return true;
}

void wplat_nmi_provoke(void)
{
	if (READ_ONCE(recording) && !in_nmi() && this_cpu_inc_return(chances) % nmi_every == 0)
		raise_nmi(NULL);
}
