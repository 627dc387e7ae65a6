/* SPDX-License-Identifier: GPL-2.0-only */
/* The installed wplat.ko: finding it, and loading it. */
#ifndef WPLAT_CAPTURE_MODULE_FILE_H
#define WPLAT_CAPTURE_MODULE_FILE_H

#include "util/error.h"

/* What modprobe would load into that kernel, or NULL. @root goes before each path. */
char *module_file_find(const char *root, const char *release);
/* Does nothing if the module is loaded, or is not installed. */
struct error *module_file_load(void);

#endif
