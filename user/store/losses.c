// SPDX-License-Identifier: GPL-2.0-only
#include "store/losses.h"

#define BIGGER_RING "record with a larger -m or a lower -F"

const struct loss_info loss_infos[NR_LOSS_CAUSES] = {
	[LOSS_SAMPLE] = { "samples", true,
			  "samples were lost to a full ring; their time shows as [lost]",
			  BIGGER_RING },
	[LOSS_EVENT] = { "events", true, "forks, execs and exits were lost to a full ring",
			 BIGGER_RING },
	[LOSS_NESTED] = { "nested", false, "samples fell inside wplat and were put off", NULL },
	[LOSS_ACCOUNT] = { "accounts", false,
			   "times a thread ran with the thread table full; that time shows as [lost]",
			   "record with a larger --max-threads" },
	[LOSS_THREAD] = { "threads", false,
			  "new threads found the thread table full, and are left out",
			  "record with a larger --max-threads" },
	[LOSS_SCOPE] = { "scopes", false, "threads found no scope free, and count in [overflow]",
			 "narrow the target, or give --per cgroup a depth" },
	[LOSS_SAMPLER] = { "samplers", false, "CPUs came online and could not be sampled",
			   "record with -e cpu-clock" },
	[LOSS_WAIT] = { "waits", true,
			"waits were lost to a full ring, so some lack a stack or a waker",
			"record with a larger -m, or with --call-graph fp" },
	[LOSS_MAPPING] = { "mappings", true, "mapping records were lost, so some code has no name",
			   "give the recorder more CPU time, with nice" },
	[LOSS_PERF] = { "perf", true, "records were lost to a full perf ring", BIGGER_RING },
	[LOSS_THROTTLE] = { "throttles", false, "times the kernel throttled sampling",
			    "record with a lower -F" },
};
