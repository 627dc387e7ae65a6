// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fdtable.h>

static inline struct file *probe(struct files_struct *files)
{
	return files_lookup_fd_raw(files, 0);
}
