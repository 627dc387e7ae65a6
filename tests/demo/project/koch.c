// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

#define SIXTH_OF_A_TURN (0.5 + 0.8660254 * I)

/* The middle third of a side gives way to a spike. */
static void side(struct image *image, double complex from, double complex to, int depth)
{
	double complex third = (to - from) / 3, tip = from + third + third * SIXTH_OF_A_TURN;
	double complex points[] = { from, from + third, tip, to - third, to };

	image_plot(image, from);
	for (int i = 0; depth && i < 4; i++)
		side(image, points[i], points[i + 1], depth - 1);
}

void draw_koch(struct image *image)
{
	double complex corner = 1.8 * I, turn = -SIXTH_OF_A_TURN;

	for (int i = 0; i < 3; i++, corner *= turn)
		side(image, corner, corner * turn, 6);
}
