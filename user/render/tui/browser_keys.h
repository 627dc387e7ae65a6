/* SPDX-License-Identifier: GPL-2.0-only */
/* What each key does in the browser. */
#ifndef WPLAT_RENDER_TUI_BROWSER_KEYS_H
#define WPLAT_RENDER_TUI_BROWSER_KEYS_H

#include "render/tui/browser.h"

/* Acts on all the keys that are waiting, and draws the result. Returns false to quit. */
bool browser_take_keys(struct browser *browser);

#endif
