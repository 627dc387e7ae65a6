/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family. */
#ifndef WPLAT_KMOD_NETLINK_H
#define WPLAT_KMOD_NETLINK_H

int wplat_netlink_register(void);
void wplat_netlink_unregister(void);

#endif
