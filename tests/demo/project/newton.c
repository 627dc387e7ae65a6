// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

/* A shade for each cube root of one, darker where Newton's method is slow to reach it. */
static int shade(double complex z)
{
	int steps = 0;

	for (; steps < 20 && cabs(z * z * z - 1) > 1e-3; steps++)
		z -= (z * z * z - 1) / (3 * z * z);
	return (creal(z) > 0 ? WHITE : cimag(z) > 0 ? 170 : 85) - 4 * steps;
}

void draw_newton(struct image *image)
{
	image_shade(image, shade);
}
