/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WPLAT_VERSION_H
#define WPLAT_VERSION_H

/* The one version number: the module, the tool and the Makefile all read it here. */
#define WPLAT_VERSION "0.1.0"

#endif
