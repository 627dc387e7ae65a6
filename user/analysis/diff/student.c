// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/diff/student.h"

/* The series grows long with the degrees of freedom, and more of them gain little. */
#define MAX_FREEDOM 200
#define MAX_STEPS 100
#define TOLERANCE 1e-9

/*
 * The tail beyond t is half an incomplete beta function, whose power series makes it
 * t * density(t) * sum / freedom. This is that sum.
 */
static double series(double t, double freedom)
{
	double x = freedom / (freedom + t * t), sum = 0, term = 1;

	for (int k = 0; term > TOLERANCE * sum * (1 - x); k++) {
		sum += term;
		term *= x * (freedom + 1 + 2 * k) / (freedom + 2 + 2 * k);
	}
	return sum;
}

/* Newton's method, on the logarithms of t and of the tail. That curve is concave. */
double student_critical(double tail, u32 freedom)
{
	double nu = MIN(freedom, MAX_FREEDOM), t = 2;
	double log_peak = lgamma((nu + 1) / 2) - lgamma(nu / 2) - log(nu * M_PI) / 2;

	for (int i = 0; i < MAX_STEPS; i++) {
		double run = series(t, nu) / nu;
		double log_tail = log_peak - (nu + 1) / 2 * log1p(t * t / nu) + log(t * run);
		double step = (log_tail - log(tail)) * run;

		t *= exp(step);
		if (fabs(step) < sqrt(TOLERANCE))
			break;
	}
	return t;
}
