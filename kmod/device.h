/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/wplat: the file that a recording lives in. */
#ifndef WPLAT_KMOD_DEVICE_H
#define WPLAT_KMOD_DEVICE_H

#include <linux/fs.h>

struct wplat_recording;

int wplat_device_register(void);
void wplat_device_unregister(void);
struct file *wplat_device_get(unsigned int fd);
struct wplat_recording *wplat_device_recording(struct file *file);
bool wplat_device_bind(struct file *file, struct wplat_recording *rec);

#endif
