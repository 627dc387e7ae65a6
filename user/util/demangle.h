/* SPDX-License-Identifier: GPL-2.0-only */
/* C++ and Rust names as their authors wrote them. */
#ifndef WPLAT_UTIL_DEMANGLE_H
#define WPLAT_UTIL_DEMANGLE_H

#include "util/base.h"

/* Without parameter lists. Any other name comes back as it is. The caller frees it. */
char *demangle(const char *name);
/* The same, with the parameters of a C++ function. */
char *demangle_with_parameters(const char *name);

#endif
