/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints. Each recording hooks them for itself, and only while it runs. */
#ifndef WPLAT_KMOD_PROBES_H
#define WPLAT_KMOD_PROBES_H

struct wplat_recording;

int wplat_probes_find(void);
int wplat_probes_attach(struct wplat_recording *rec);
void wplat_probes_detach(struct wplat_recording *rec);

#endif
