/* SPDX-License-Identifier: GPL-2.0-only */
/* From the list that -e gave to the events that are sampled, each at its rate. */
#ifndef WPLAT_CMD_SAMPLED_EVENTS_H
#define WPLAT_CMD_SAMPLED_EVENTS_H

#include "capture/base/options.h"
#include "cmd/cmdline.h"

/*
 * Sets ->event, ->sampled and the rate from ->counted, and warns of any event that is left out.
 * ->frequency must be what the kernel allows, even beside a period. @rate_given is by -F or -c.
 */
void sampled_events_settle(struct capture_options *options, struct cmdline *line, bool rate_given);

#endif
