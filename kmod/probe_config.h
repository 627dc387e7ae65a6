/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks the attributes of PROBE, and adds the probes to a recording. */
#ifndef WPLAT_KMOD_PROBE_CONFIG_H
#define WPLAT_KMOD_PROBE_CONFIG_H

#include "config.h"

extern const struct nla_policy wplat_probe_policy[WPLAT_A_PROBES + 1];

int wplat_probe_config_apply(struct wplat_recording *rec, struct sk_buff *request,
			     struct genl_info *info);

#endif
