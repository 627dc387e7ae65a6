/* SPDX-License-Identifier: GPL-2.0-only */
/* A map of bounded size, which forgets the keys that have gone unused for longest. */
#ifndef WPLAT_CAPTURE_RECORDER_RECENT_H
#define WPLAT_CAPTURE_RECORDER_RECENT_H

#include "util/map.h"

#define RECENT_KEYS (1U << 17) /* it keeps at least this many, and at most twice that */

/* All zeros is an empty one. */
struct recent {
	struct map young;
	struct map old;
};

/* One key for two numbers. */
static inline u64 recent_key(u64 one, u64 other)
{
	return map_mix(map_mix(map_mix(one + 1)) ^ other);
}

static inline void recent_set(struct recent *recent, u64 key, u64 value)
{
	if (recent->young.count >= RECENT_KEYS) {
		map_deinit(&recent->old);
		*recent = (struct recent){ .old = recent->young };
	}
	map_set(&recent->young, key, value);
}

static inline u64 recent_get(struct recent *recent, u64 key)
{
	u64 value = map_get(&recent->young, key);

	if (value)
		return value;
	value = map_get(&recent->old, key);
	if (value)
		recent_set(recent, key, value);
	return value;
}

static inline void recent_deinit(struct recent *recent)
{
	map_deinit(&recent->young);
	map_deinit(&recent->old);
}

#endif
