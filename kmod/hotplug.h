/* SPDX-License-Identifier: GPL-2.0-only */
/* Brings each CPU into a recording and out: at the start and stop, and as CPUs come and go. */
#ifndef WPLAT_KMOD_HOTPLUG_H
#define WPLAT_KMOD_HOTPLUG_H

struct wplat_recording;

int wplat_hotplug_register(void);
void wplat_hotplug_unregister(void);
int wplat_hotplug_attach(struct wplat_recording *rec);
void wplat_hotplug_detach(struct wplat_recording *rec);

#endif
