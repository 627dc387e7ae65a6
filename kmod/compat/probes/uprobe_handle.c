// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ptrace.h>
#include <linux/uprobes.h>

static inline void probe(struct uprobe *uprobe, struct uprobe_consumer *consumer)
{
	uprobe_unregister_nosync(uprobe, consumer);
}
