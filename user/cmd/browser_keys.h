/* SPDX-License-Identifier: GPL-2.0-only */
/* What each key does in the browser. */
#ifndef WPLAT_CMD_BROWSER_KEYS_H
#define WPLAT_CMD_BROWSER_KEYS_H

#include "cmd/browser.h"

/* Acts on all the keys that are waiting, and draws the result. Returns false to quit. */
bool browser_take_keys(struct browser *browser);

#endif
