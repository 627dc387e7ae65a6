// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "render/format/cells.h"

#define MANTISSA_BITS 53
/* Within these, a mantissa times a power of ten fits 64 bits, and the text fits a figure. */
#define MAX_DECIMALS 2
#define MAX_VALUE 1e15
#define MAX_UNIT 8

/* @value times @power, rounded to the nearest and a half to the even. Nothing is rounded twice. */
static u64 round_scaled(double value, u64 power)
{
	int exponent;
	u64 scaled = (u64)(frexp(value, &exponent) * (double)(1ULL << MANTISSA_BITS)) * power;
	int shift = MANTISSA_BITS - exponent;

	if (shift >= 63)
		return 0;
	return (scaled + (1ULL << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
}

struct figure cell_number(double value, int decimals, const char *unit)
{
	static const u64 powers[MAX_DECIMALS + 1] = { 1, 10, 100 };
	struct figure figure = {};
	char digits[sizeof(figure.text)], *end = digits + sizeof(digits), *first = end;
	size_t unit_length = strlen(unit);
	u64 left;

	if (signbit(value) || !(value < MAX_VALUE) || decimals < 0 || decimals > MAX_DECIMALS ||
	    unit_length > MAX_UNIT)
		return style_figure("%.*f%s", decimals, value, unit);
	left = round_scaled(value, powers[decimals]);
	for (int place = 0; left || place <= decimals; place++, left /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + left % 10);
	}
	memcpy(mempcpy(figure.text, first, end - first), unit, unit_length + 1);
	return figure;
}

void cell_put_spaces(FILE *out, size_t count)
{
	while (count--)
		putc_unlocked(' ', out);
}

void cell_put(FILE *out, size_t width, const char *text)
{
	size_t length = strlen(text);

	cell_put_spaces(out, width - MIN(width, length));
	while (*text)
		putc_unlocked(*text++, out);
}
