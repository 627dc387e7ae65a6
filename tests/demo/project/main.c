// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "fractal.h"

static const struct figure {
	const char *name;
	void (*draw)(struct image *image);
} figures[] = {
	{ "automaton", draw_automaton },
	{ "dragon", draw_dragon },
	{ "julia", draw_julia },
	{ "koch", draw_koch },
	{ "mandelbrot", draw_mandelbrot },
	{ "newton", draw_newton },
	{},
};

int main(int argc, char **argv)
{
	static struct image image;
	const struct figure *figure;

	for (figure = figures; argc == 2 && figure->name; figure++) {
		if (strcmp(figure->name, argv[1]) != 0)
			continue;
		figure->draw(&image);
		if (!image_write(&image, stdout))
			return 0;
		perror("fractal");
		return 1;
	}
	fputs("usage: fractal NAME >FILE.pgm, where the names are:", stderr);
	for (figure = figures; figure->name; figure++)
		fprintf(stderr, " %s", figure->name);
	fputc('\n', stderr);
	return 2;
}
