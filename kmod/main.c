// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <net/genetlink.h>
#include <wplat/version.h>

#include "device.h"
#include "hotplug.h"
#include "netlink.h"
#include "path.h"
#include "probes.h"
#include "reclaim.h"
#include "syscall.h"
#include "wakeup.h"

static int __init wplat_init(void)
{
	int err;

	wplat_syscalls_init();
	wplat_paths_init();
	err = wplat_probes_find();
	if (err)
		return err;
	err = wplat_wakeup_register();
	if (err)
		return err;
	err = wplat_reclaim_register();
	if (err)
		goto undo_wakeup;
	err = wplat_hotplug_register();
	if (err)
		goto undo_reclaim;
	err = wplat_netlink_register();
	if (err)
		goto undo_hotplug;
	/* Last, because nothing can be undone once the device may be open. */
	err = wplat_device_register();
	if (err)
		goto undo_netlink;
	return 0;

undo_netlink:
	wplat_netlink_unregister();
undo_hotplug:
	wplat_hotplug_unregister();
undo_reclaim:
	wplat_reclaim_unregister();
undo_wakeup:
	wplat_wakeup_unregister();
	return err;
}

/* Every recording holds the module through its file, so only closed ones are left here. */
static void __exit wplat_exit(void)
{
	wplat_device_unregister();
	wplat_netlink_unregister();
	wplat_hotplug_unregister();
	wplat_reclaim_unregister();
	wplat_wakeup_unregister();
}

module_init(wplat_init);
module_exit(wplat_exit);

MODULE_DESCRIPTION("Wall-clock profiler: counts running threads and stamps samples with the count");
MODULE_LICENSE("GPL");
MODULE_VERSION(WPLAT_VERSION);
