/* SPDX-License-Identifier: GPL-2.0-only */
/* <demangle.h> and <libiberty.h>, to which Debian gives a folder and Red Hat does not. */
#ifndef WPLAT_UTIL_LIBIBERTY_H
#define WPLAT_UTIL_LIBIBERTY_H

/* libiberty has an ARRAY_SIZE too. Ours comes first, since a system header may redefine a macro. */
#include "util/base.h"

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#endif
