/* SPDX-License-Identifier: GPL-2.0-only */
/* Names those who had the CPU while a thread was ready for it. */
#ifndef WPLAT_CAPTURE_RECORDER_DELAYS_H
#define WPLAT_CAPTURE_RECORDER_DELAYS_H

#include "capture/base/cgroup_names.h"
#include "capture/recorder/details.h"

void delays_write(struct details *details, struct cgroup_names *cgroups,
		  const struct wplat_record_delay *record);

#endif
