/* SPDX-License-Identifier: GPL-2.0-only */
/* What stat says beside its figures, so that none of them misleads. */
#ifndef WPLAT_CMD_STAT_NOTES_H
#define WPLAT_CMD_STAT_NOTES_H

#include "cmd/invocation.h"

/* @run is that of the invocation's session. */
void stat_notes_show(const struct invocation *invocation, const struct totals *run);
/* Keeps only the losses that bear on stat's figures, and adds them to @sum. */
void stat_notes_add_losses(const struct invocation *invocation, u64 sum[NR_LOSS_CAUSES]);

#endif
