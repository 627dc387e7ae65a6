// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: libraries LIBRARY... Loads every one of these builds of named.c and runs the last. Then it
 * prints a line, and keeps them all until its input ends. Its parent must be the recorder.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The recorder's ring holds several times as many mappings. */
#define BATCH 100

/* A mapping wakes the recorder, which goes back to poll() when it has read them all. */
static void await_recorder(void)
{
	char path[64], place[128] = "";

	snprintf(path, sizeof(path), "/proc/%d/wchan", getppid());
	while (!strstr(place, "poll")) {
		FILE *file = fopen(path, "r");

		if (!file || !fgets(place, sizeof(place), file))
			_exit(1);
		fclose(file);
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	void (*enter)(long ms) = NULL;

	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		enter = library ? dlsym(library, "enter") : NULL;
		if (i % BATCH == 0)
			await_recorder();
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
