// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

static inline struct kretprobe *probe(struct kretprobe_instance *instance)
{
	return get_kretprobe(instance);
}
