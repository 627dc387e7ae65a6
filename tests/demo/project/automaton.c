// SPDX-License-Identifier: GPL-2.0-only
#include "fractal.h"

#define RULE 30

/* Each row is the next generation of a ring of cells. Three neighbours pick a bit of the rule. */
void draw_automaton(struct image *image)
{
	image->pixels[0][SIDE / 2] = WHITE;
	for (int y = 1; y < SIDE; y++) {
		for (int x = 0; x < SIDE; x++) {
			int bit = 0;

			for (int near = x - 1; near <= x + 1; near++)
				bit = 2 * bit + !!image->pixels[y - 1][(near + SIDE) % SIDE];
			image->pixels[y][x] = RULE >> bit & 1 ? WHITE : 0;
		}
	}
}
