// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

#define PIXELS_PER_UNIT (SIDE / 4.0)

void image_shade(struct image *image, int (*shade)(double complex point))
{
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			image->pixels[y][x] = shade((x - y * I) / PIXELS_PER_UNIT - 2 + 2 * I);
}

void image_plot(struct image *image, double complex point)
{
	double x = (2 + creal(point)) * PIXELS_PER_UNIT, y = (2 - cimag(point)) * PIXELS_PER_UNIT;

	if (x >= 0 && x < SIDE && y >= 0 && y < SIDE)
		image->pixels[(int)y][(int)x] = WHITE;
}

int image_write(const struct image *image, FILE *out)
{
	fprintf(out, "P5 %d %d %d\n", SIDE, SIDE, WHITE);
	fwrite(image->pixels, SIDE, SIDE, out);
	return fflush(out) || ferror(out) ? -1 : 0;
}
