// SPDX-License-Identifier: GPL-2.0-only
#include <linux/preempt.h>

static inline unsigned char probe(void)
{
	return interrupt_context_level();
}
