/* SPDX-License-Identifier: GPL-2.0-only */
/* Says why the kernel refused a perf event, and the least change that would do. */
#ifndef WPLAT_CAPTURE_PERF_REFUSAL_H
#define WPLAT_CAPTURE_PERF_REFUSAL_H

#include "capture/base/options.h"

/* These two go by errno. */
struct error *perf_refusal_to_open(const struct capture_options *options, bool cpu_wide);
struct error *perf_refusal_to_map(void);
/* @name is a file, or a function of the kernel. */
struct error *perf_refusal_to_probe(const char *name);
/* A setting under /proc/sys/kernel, or @absent. */
long perf_setting(const char *name, long absent);

#endif
