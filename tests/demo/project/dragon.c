// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

/* Each fold turns a segment into the two short sides of a right-angled triangle. */
static void fold(struct image *image, double complex from, double complex to, int folds)
{
	double complex corner = from + (to - from) * (1 + I) / 2;

	image_plot(image, corner);
	if (!folds)
		return;
	fold(image, from, corner, folds - 1);
	fold(image, to, corner, folds - 1);
}

void draw_dragon(struct image *image)
{
	fold(image, -1 - 0.4 * I, 1.4 - 0.4 * I, 16);
}
