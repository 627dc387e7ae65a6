/* SPDX-License-Identifier: GPL-2.0-only */
/* The sizes of rings and pools that suit this machine. */
#ifndef WPLAT_CAPTURE_MODULE_DEFAULTS_H
#define WPLAT_CAPTURE_MODULE_DEFAULTS_H

#include "capture/base/options.h"

/* Fills in the sizes that the user left to the module engine. */
void module_choose_defaults(struct capture_options *options);

#endif
