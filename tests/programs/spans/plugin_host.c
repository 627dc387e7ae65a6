// SPDX-License-Identifier: GPL-2.0-only
/* Loads the library that $PLUGIN names, and calls it 20 times once standard input has ended. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	long (*function)(long) = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "in_library");

	puts("loaded");
	fflush(stdout);
	while (getchar() != EOF)
		;
	for (int i = 0; i < 20; i++)
		function(i);
	return 0;
}
