/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which detail can be lost, and what to do about each. */
#ifndef WPLAT_STORE_LOSSES_H
#define WPLAT_STORE_LOSSES_H

#include "store/format.h"

struct loss_info {
	const char *name;
	bool of_records;    /* it counts records that were dropped */
	const char *what;   /* follows the count */
	const char *remedy; /* NULL if the loss does no harm */
};

extern const struct loss_info loss_infos[NR_LOSS_CAUSES];

#endif
