/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader is told of the events that it does not see. */
#ifndef WPLAT_CMD_EVENT_NOTES_H
#define WPLAT_CMD_EVENT_NOTES_H

#include "store/recording.h"

/* Says which event is shown and what else was sampled, if anything was. */
void event_notes_on_others(const struct recording *rec, const char *path);

#endif
