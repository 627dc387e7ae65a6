/* SPDX-License-Identifier: GPL-2.0-only */
/* What report says on standard error about how far its table can be trusted. */
#ifndef WPLAT_CMD_REPORT_NOTES_H
#define WPLAT_CMD_REPORT_NOTES_H

#include "analysis/profile/profile.h"

void report_notes_print(const struct profile *profile);

#endif
