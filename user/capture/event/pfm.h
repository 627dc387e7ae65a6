/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of this machine's CPU, by libpfm4's names. */
#ifndef WPLAT_CAPTURE_EVENT_PFM_H
#define WPLAT_CAPTURE_EVENT_PFM_H

#include "capture/event/event.h"

/* Returns whether libpfm4 knows the name. If so, *@error says whether it can be used. */
bool event_from_pfm(struct event *event, const char *name, struct error **error);

#endif
