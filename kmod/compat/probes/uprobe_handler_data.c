// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ptrace.h>
#include <linux/uprobes.h>

static inline int probe(struct uprobe_consumer *consumer, __u64 *data)
{
	return consumer->handler(consumer, NULL, data);
}
