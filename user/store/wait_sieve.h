/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a recording with only some of its waits, for a reader that knows which it needs. */
#ifndef WPLAT_STORE_WAIT_SIEVE_H
#define WPLAT_STORE_WAIT_SIEVE_H

#include "store/recording.h"

/* An account has the same index each time that a recording is opened. Open waits are all kept. */
struct wait_sieve {
	bool (*keeps_wait)(struct wait_sieve *sieve, const struct wait *wait);
	bool (*keeps_share)(struct wait_sieve *sieve, const struct delay_share *share);
};

/* As recording_init(). @sieve may be NULL, and must be with READ_WAITS_LATER. */
struct error *recording_init_sieved(struct recording *rec, const void *bytes, size_t size,
				    const char *name, u32 how, struct wait_sieve *sieve);

#endif
