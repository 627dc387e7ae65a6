/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the attributes of CONFIGURE into a recording that is ready to start. */
#ifndef WPLAT_KMOD_CONFIG_H
#define WPLAT_KMOD_CONFIG_H

#include <net/genetlink.h>

#include <wplat/uapi.h>

struct wplat_recording;

/* Leaves @text in the extended ack, and has the value @err. */
#define REFUSE(info, err, text)               \
	({                                    \
		GENL_SET_ERR_MSG(info, text); \
		(err);                        \
	})

extern const struct nla_policy wplat_config_policy[WPLAT_A_THIN + 1];

int wplat_config_apply(struct wplat_recording *rec, struct genl_info *info);

#endif
