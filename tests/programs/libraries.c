// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: libraries LIBRARY... Loads every one of these builds of named.c and runs the last. Then it
 * prints a line, and keeps them all until its input ends.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	void (*enter)(long ms) = NULL;

	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		enter = library ? dlsym(library, "enter") : NULL;
	}
	if (!enter)
		return 1;
	enter(300);
	puts("done");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
