/* SPDX-License-Identifier: GPL-2.0-only */
/* A debug build stands in for hardware counters by raising real NMIs. See nmi.c. */
#ifndef WPLAT_COMPAT_NMI_H
#define WPLAT_COMPAT_NMI_H

#include <linux/types.h>

struct pt_regs;
struct wplat_recording;

typedef void wplat_nmi_sample_t(struct wplat_recording *rec, struct pt_regs *regs);

#ifdef CONFIG_WPLAT_DEBUG

void wplat_nmi_attach(struct wplat_recording *rec, wplat_nmi_sample_t *sample);
void wplat_nmi_detach(struct wplat_recording *rec);
bool wplat_nmi_divert(struct wplat_recording *rec, struct pt_regs *regs);
void wplat_nmi_provoke(void);

#else

static inline void wplat_nmi_attach(struct wplat_recording *rec, wplat_nmi_sample_t *sample)
{
}

static inline void wplat_nmi_detach(struct wplat_recording *rec)
{
}

static inline bool wplat_nmi_divert(struct wplat_recording *rec, struct pt_regs *regs)
{
	return false;
}

static inline void wplat_nmi_provoke(void)
{
}

#endif

#endif
