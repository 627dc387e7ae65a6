// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdint.h>

#include "analysis/stat/spread.h"

/* Welford's method, since a sum of squared nanoseconds would drown the differences. */
void spread_add(struct spread *spread, double value)
{
	double step = value - spread->mean;

	spread->least = spread->count ? MIN(spread->least, value) : value;
	spread->most = spread->count ? MAX(spread->most, value) : value;
	spread->mean += step / ++spread->count;
	spread->squares += step * (value - spread->mean);
	if (spread->count > 1)
		spread->deviation = sqrt(spread->squares / (spread->count - 1));
	if (spread->mean > 0)
		spread->percent = 100 * spread->deviation / spread->mean;
}

u64 spread_round(double value)
{
	return value < 0x1p64 ? (u64)round(value) : UINT64_MAX;
}

s64 spread_round_signed(double value)
{
	s64 size = (s64)MIN(spread_round(fabs(value)), INT64_MAX);

	return value < 0 ? -size : size;
}
