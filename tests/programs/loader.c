// SPDX-License-Identifier: GPL-2.0-only
/* Usage: loader LIBRARY... Loads, runs and unloads each build of named.c, and prints where. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*enter)(long ms) = library ? dlsym(library, "enter") : NULL;

		if (!enter)
			return 1;
		enter(100);
		printf("%p\n", enter);
		dlclose(library);
	}
	return 0;
}
