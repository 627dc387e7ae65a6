// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>
#include <linux/fs_struct.h>

static inline void probe(struct fs_struct *fs)
{
	read_seqlock_excl(&fs->seq);
}
