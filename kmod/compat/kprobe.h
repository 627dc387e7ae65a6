/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels' return probes. Only for those with CONFIG_KRETPROBES. */
#ifndef WPLAT_COMPAT_KPROBE_H
#define WPLAT_COMPAT_KPROBE_H

#include <linux/kprobes.h>

#include "features.h"

/* NULL once the probe has been unregistered. */
static inline struct kretprobe *wplat_compat_kretprobe(struct kretprobe_instance *instance)
{
#ifdef WPLAT_HAVE_GET_KRETPROBE
	return get_kretprobe(instance);
#else
	return READ_ONCE(instance->rp);
#endif
}

#endif
