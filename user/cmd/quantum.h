/* SPDX-License-Identifier: GPL-2.0-only */
/* --time-quantum: the buckets of the key of time. */
#ifndef WPLAT_CMD_QUANTUM_H
#define WPLAT_CMD_QUANTUM_H

#include "analysis/profile/profile.h"
#include "cmd/cmdline.h"

#define DEFAULT_QUANTUM (100 * NS_PER_MS)

u64 quantum_parse(const struct cmdline *line);
/* Exits if the profile would have too many. */
void quantum_check(const struct selection *selection, const struct profile_options *options);

#endif
