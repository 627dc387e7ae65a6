// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

/* The longer the orbit of zero takes to escape, the brighter the point. */
static int shade(double complex point)
{
	double complex z = 0;

	for (int level = 0; level < WHITE; level += 4) {
		z = z * z + point;
		if (cabs(z) > 2)
			return level;
	}
	return 0;
}

void draw_mandelbrot(struct image *image)
{
	image_shade(image, shade);
}
