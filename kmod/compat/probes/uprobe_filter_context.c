// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ptrace.h>
#include <linux/uprobes.h>

static inline bool probe(struct uprobe_consumer *consumer)
{
	return consumer->filter(consumer, UPROBE_FILTER_MMAP, NULL);
}
