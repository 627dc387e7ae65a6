/* SPDX-License-Identifier: GPL-2.0-only */
/* Libraries that few runs need, and whose relocations would cost every run megabytes. */
#ifndef WPLAT_UTIL_LIBRARY_H
#define WPLAT_UTIL_LIBRARY_H

#include <dlfcn.h>

#include "util/error.h"

/* It stays loaded. */
struct error *library_load(const char *soname, void **library);

#define LIBRARY_FUNCTION(library, name) ((__typeof__(&(name)))dlsym(library, #name))

#endif
