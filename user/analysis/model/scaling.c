// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "analysis/model/scaling.h"

struct scaled_count count_scale(const struct count *count, bool ran)
{
	unsigned __int128 value;

	if (count->state != COUNT_VALID)
		return (struct scaled_count){ .state = count->state };
	/* A thread's counters are enabled only while it runs, so this zero is a true one. */
	if (!count->enabled_ns && !ran)
		return (struct scaled_count){ .running = 100 };
	if (!count->running_ns || (count->never_zero && !count->value && ran))
		return (struct scaled_count){ .state = COUNT_NOT_COUNTED };
	if (count->running_ns >= count->enabled_ns)
		return (struct scaled_count){ .value = count->value, .running = 100 };
	value = ((unsigned __int128)count->value * count->enabled_ns + count->running_ns / 2) /
		count->running_ns;
	return (struct scaled_count){
		.value = MIN(value, UINT64_MAX),
		.running = 100 * ratio(count->running_ns, count->enabled_ns),
	};
}
