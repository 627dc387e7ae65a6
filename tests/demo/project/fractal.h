/* SPDX-License-Identifier: GPL-2.0-only */
/* A square of grey pixels, and the things that can be drawn on it. */
#ifndef FRACTAL_H
#define FRACTAL_H

#include <complex.h>
#include <stdio.h>

#define SIDE 512
#define WHITE 255

struct image {
	unsigned char pixels[SIDE][SIDE];
};

/* Gives each pixel the shade of its point. Both axes run from -2 to 2. */
void image_shade(struct image *image, int (*shade)(double complex point));
/* Whitens the pixel at a point, if it is in view. */
void image_plot(struct image *image, double complex point);
/* Writes a PGM file. Returns 0, or -1 with errno set. */
int image_write(const struct image *image, FILE *out);

void draw_automaton(struct image *image);
void draw_dragon(struct image *image);
void draw_julia(struct image *image);
void draw_koch(struct image *image);
void draw_mandelbrot(struct image *image);
void draw_newton(struct image *image);

#endif
