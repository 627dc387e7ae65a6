/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of recordings, and the life of each: created, configured, running, stopped. */
#ifndef WPLAT_KMOD_CONTROL_H
#define WPLAT_KMOD_CONTROL_H

#include <linux/types.h>

struct netlink_ext_ack;
struct wplat_recording;

struct wplat_recording *wplat_control_create(void);
void wplat_control_destroy(struct wplat_recording *rec);
int wplat_control_visit(long *slot, int (*visit)(struct wplat_recording *rec, void *context),
			void *context);

/* The caller holds the recording's mutex. */
int wplat_control_configure(struct wplat_recording *rec, u32 max_threads);
int wplat_control_start(struct wplat_recording *rec, struct netlink_ext_ack *extack);
void wplat_control_stop(struct wplat_recording *rec);

#endif
