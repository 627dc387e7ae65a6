// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/causes.h"

const char *const cause_names[NR_CAUSES] = {
	"runnable", "disk", "timer", "outside", "interrupt", "unknown", "inside",
};

const char *const object_kind_names[NR_OBJECT_KINDS] = {
	"other",     "file",  "socket", "pipe",	  "child", "reclaim",	"io-throttle",
	"condition", "futex", "mutex",	"rwlock", "gil",   "file-lock", "kernel-lock",
};

/* Kernel threads that only pass on what a device has done. */
static const struct {
	const char *prefix;
	enum cause cause;
} device_threads[] = {
	{ "jbd2/", CAUSE_DISK },	   { "xfsaild/", CAUSE_DISK },
	{ "btrfs-transacti", CAUSE_DISK }, { "irq/", CAUSE_INTERRUPT },
	{ "napi/", CAUSE_INTERRUPT },
};

enum cause cause_of(const struct recording *rec, enum wplat_reason reason, u32 waker)
{
	static const enum cause causes[WPLAT_NR_REASONS] = {
		[WPLAT_REASON_RUNNABLE] = CAUSE_RUNNABLE,   [WPLAT_REASON_DISK] = CAUSE_DISK,
		[WPLAT_REASON_TIMER] = CAUSE_TIMER,	    [WPLAT_REASON_TASK] = CAUSE_OUTSIDE,
		[WPLAT_REASON_INTERRUPT] = CAUSE_INTERRUPT, [WPLAT_REASON_UNKNOWN] = CAUSE_UNKNOWN,
	};
	const char *name = recording_string(rec, waker);

	for (size_t i = 0; reason == WPLAT_REASON_TASK && i < ARRAY_SIZE(device_threads); i++)
		if (!strncmp(name, device_threads[i].prefix, strlen(device_threads[i].prefix)))
			return device_threads[i].cause;
	return causes[reason];
}
