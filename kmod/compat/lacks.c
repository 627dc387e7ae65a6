// SPDX-License-Identifier: GPL-2.0-only
/* /sys/module/wplat/parameters/lacks names what this kernel cannot give, for the tool to explain. */
#include <linux/module.h>

#include "tracepoints.h"

static int show_lacks(char *buffer, const struct kernel_param *param)
{
	return sprintf(buffer, "%s%s\n", __is_defined(WPLAT_HAVE_CONTENTION) ? "" : "kernel-locks ",
		       __is_defined(WPLAT_HAVE_SK_DATA_READY) ? "" : "ready-sockets ");
}

static int refuse_change(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

static const struct kernel_param_ops operations = { .get = show_lacks, .set = refuse_change };

module_param_cb(lacks, &operations, NULL, 0444);
MODULE_PARM_DESC(lacks, "What this kernel has no tracepoints for (read-only)");
