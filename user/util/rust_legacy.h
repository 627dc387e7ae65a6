/* SPDX-License-Identifier: GPL-2.0-only */
/* Rust's older mangling. libiberty reads it too, but gives up at a letter that is not ASCII. */
#ifndef WPLAT_UTIL_RUST_LEGACY_H
#define WPLAT_UTIL_RUST_LEGACY_H

#include "util/base.h"

/* Without the hash, as in a backtrace. NULL if @name is something else. The caller frees it. */
char *rust_legacy_demangle(const char *name);

#endif
