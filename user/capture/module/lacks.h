/* SPDX-License-Identifier: GPL-2.0-only */
/* What the loaded module cannot tell of a wait, because the kernel has no tracepoint for it. */
#ifndef WPLAT_CAPTURE_MODULE_LACKS_H
#define WPLAT_CAPTURE_MODULE_LACKS_H

/* A sentence, which the caller frees, or NULL. @root goes before each path. */
char *module_lacks_describe(const char *root);

#endif
