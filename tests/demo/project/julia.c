// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

/* Runs z * z + c backwards. Each point has two sources, and they close in on the set. */
static void trace(struct image *image, double complex z, int depth)
{
	image_plot(image, z);
	if (!depth)
		return;
	z = csqrt(z - (-0.8 + 0.156 * I));
	trace(image, z, depth - 1);
	trace(image, -z, depth - 1);
}

void draw_julia(struct image *image)
{
	trace(image, 1.53 - 0.08 * I, 16);
}
