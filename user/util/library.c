// SPDX-License-Identifier: GPL-2.0-only
#include "util/library.h"

struct error *library_load(const char *soname, void **library)
{
	*library = dlopen(soname, RTLD_LAZY);
	return *library ? NULL :
			  error_remedy(error_create("%s", dlerror()),
				       "install the package that has %s", soname);
}
