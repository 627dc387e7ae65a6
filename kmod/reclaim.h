/* SPDX-License-Identifier: GPL-2.0-only */
/* Frees a recording that has run, once no probe or interrupt can still reach it. */
#ifndef WPLAT_KMOD_RECLAIM_H
#define WPLAT_KMOD_RECLAIM_H

struct wplat_recording;

int wplat_reclaim_register(void);
void wplat_reclaim_unregister(void);
void wplat_reclaim_queue(struct wplat_recording *rec);
void wplat_reclaim_wait(void);

#endif
