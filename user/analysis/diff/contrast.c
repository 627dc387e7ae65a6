// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/diff/contrast.h"
#include "analysis/diff/student.h"

#define DEVIATIONS_PER_MAD 1.4826 /* of a normal distribution */
#define OUTLIER_DEVIATIONS 6
#define OUTLIER_LEAST_DISTANCE 0.1 /* of the median */
#define RUNS_PER_OUTLIER 4
#define LEAST_FREEDOM_TO_ADJUST 3
#define SLOPE_TAIL 0.025
#define FOUR_IN_FIVE 0.84 /* the normal quantile */
#define USUAL_RUNS 5

#define for_each_kept(each, all) \
	vec_for_each(each, all)  \
		if (!each->outlier)

static int ascending(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

double median_of(double_vec *values)
{
	vec_sort(values, ascending);
	return (values->at[(values->count - 1) / 2] + values->at[values->count / 2]) / 2;
}

/*
 * Adds how far each run lies from the median, in parts of it, and returns the median. The runs that
 * make the median would seem too near it, so one is left out, and two count as their gap.
 */
static double add_distances(const observation_vec *all, enum side side, double_vec *distances)
{
	double_vec values = {};
	double median;

	for_each_kept(each, all) if (each->side == side) * vec_push(&values) = each->value;
	median = values.count ? median_of(&values) : 0;
	for (size_t i = 0; median > 0 && i < values.count; i++)
		if (i != (values.count - 1) / 2)
			*vec_push(distances) =
				fabs(values.at[i] / median - 1) * (2 * i == values.count ? 2 : 1);
	vec_deinit(&values);
	return median;
}

static void mark_side(observation_vec *all, enum side side, double median, double bound)
{
	size_t count = 0;

	for_each_kept(each, all) count += each->side == side;
	for (size_t left = count / RUNS_PER_OUTLIER; left; left--) {
		struct observation *farthest = NULL;
		double most = bound * median;

		for_each_kept(each,
			      all) if (each->side == side && fabs(each->value - median) > most)
		{
			most = fabs(each->value - median);
			farthest = each;
		}
		if (!farthest)
			return;
		farthest->outlier = true;
	}
}

void observations_mark_outliers(observation_vec *all)
{
	double_vec distances = {};
	double medians[NR_SIDES], usual;

	for (enum side side = 0; side < NR_SIDES; side++)
		medians[side] = add_distances(all, side, &distances);
	usual = distances.count ? DEVIATIONS_PER_MAD * median_of(&distances) : 0;
	for (enum side side = 0; side < NR_SIDES; side++)
		if (medians[side] > 0)
			mark_side(all, side, medians[side],
				  MAX(OUTLIER_DEVIATIONS * usual, OUTLIER_LEAST_DISTANCE));
	vec_deinit(&distances);
}

/* Sums over one side, about its means. x is what the slowdown would add to a value that follows it. */
struct moments {
	double mean_x;
	double xx, xy, yy;
};

static void take_moments(const observation_vec *all, struct contrast *contrast,
			 struct moments moments[NR_SIDES])
{
	double slowdowns[NR_SIDES] = {}, usual;

	for_each_kept(each, all)
	{
		contrast->counts[each->side]++;
		contrast->means[each->side] += each->value;
		slowdowns[each->side] += each->slowdown;
	}
	usual = (slowdowns[BEFORE] + slowdowns[AFTER]) /
		(contrast->counts[BEFORE] + contrast->counts[AFTER]);
	for (enum side side = 0; side < NR_SIDES; side++) {
		contrast->means[side] /= contrast->counts[side];
		slowdowns[side] /= contrast->counts[side];
		if (slowdowns[side] > 0)
			moments[side].mean_x =
				contrast->means[side] * (1 - usual / slowdowns[side]);
	}
	for_each_kept(each, all)
	{
		double mean = contrast->means[each->side], y = each->value - mean;
		double x = slowdowns[each->side] > 0 ?
				   mean * (each->slowdown / slowdowns[each->side] - 1) :
				   0;

		moments[each->side].xx += x * x;
		moments[each->side].xy += x * y;
		moments[each->side].yy += y * y;
	}
}

/* How closely the values follow the slowdown: 1 for work on a CPU, and 0 for a sleep or if in doubt. */
static double slope_of(const struct moments moments[NR_SIDES], u32 freedom)
{
	double xx = moments[BEFORE].xx + moments[AFTER].xx;
	double xy = moments[BEFORE].xy + moments[AFTER].xy;
	double yy = moments[BEFORE].yy + moments[AFTER].yy, critical;

	if (freedom < LEAST_FREEDOM_TO_ADJUST || xx <= 0 || xy <= 0)
		return 0;
	critical = student_critical(SLOPE_TAIL, freedom - 1);
	return xy * xy * (freedom - 1) > critical * critical * (xx * yy - xy * xy) ? xy / xx : 0;
}

static double pooled_variance(const double variances[NR_SIDES], const u32 counts[NR_SIDES])
{
	return (variances[BEFORE] * (counts[BEFORE] - 1) + variances[AFTER] * (counts[AFTER] - 1)) /
	       (counts[BEFORE] + counts[AFTER] - 2);
}

/* Pooling alone would flatter a side that has fewer runs and more noise. */
static double squared_error(const double variances[NR_SIDES], const u32 counts[NR_SIDES])
{
	double pooled = pooled_variance(variances, counts);

	return MAX(pooled / counts[BEFORE] + pooled / counts[AFTER],
		   variances[BEFORE] / counts[BEFORE] + variances[AFTER] / counts[AFTER]);
}

/* An analysis of covariance. With no slope it is the t-test. */
static void measure_noise(struct contrast *contrast, const struct moments moments[NR_SIDES],
			  double slope)
{
	double *variances = contrast->variances, squared;
	double apart = moments[AFTER].mean_x - moments[BEFORE].mean_x;
	u32 whole_freedom = contrast->freedom;

	contrast->freedom -= contrast->adjusted;
	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct moments *sums = &moments[side];
		double left = sums->yy - 2 * slope * sums->xy + slope * slope * sums->xx;

		if (contrast->counts[side] > 1)
			variances[side] = MAX(left, 0) / (contrast->counts[side] - 1) *
					  whole_freedom / contrast->freedom;
	}
	/* A lone run is taken to be as noisy as those of the other side. */
	for (enum side side = 0; side < NR_SIDES; side++)
		if (contrast->counts[side] == 1)
			variances[side] = variances[!side];
	squared = squared_error(variances, contrast->counts);
	if (contrast->adjusted)
		squared += pooled_variance(variances, contrast->counts) * apart * apart /
			   (moments[BEFORE].xx + moments[AFTER].xx);
	contrast->error = sqrt(squared);
}

struct contrast contrast_of(const observation_vec *all, double tail)
{
	struct moments moments[NR_SIDES] = {};
	struct contrast contrast = {};
	double slope;

	take_moments(all, &contrast, moments);
	contrast.freedom = contrast.counts[BEFORE] + contrast.counts[AFTER] - 2;
	slope = slope_of(moments, contrast.freedom);
	contrast.adjusted = slope > 0;
	for (enum side side = 0; side < NR_SIDES; side++)
		contrast.means[side] = MAX(contrast.means[side] - slope * moments[side].mean_x, 0);
	contrast.change = contrast.means[AFTER] - contrast.means[BEFORE];
	if (contrast.means[BEFORE] > 0)
		contrast.percent = 100 * contrast.change / contrast.means[BEFORE];
	if (contrast.freedom)
		measure_noise(&contrast, moments, slope);
	return contrast_at(contrast, tail);
}

struct contrast contrast_at(struct contrast contrast, double tail)
{
	double margin;

	if (!contrast.freedom)
		return contrast;
	margin = student_critical(tail, contrast.freedom) * contrast.error;
	contrast.tail = tail;
	contrast.low = contrast.change - margin;
	contrast.high = contrast.change + margin;
	return contrast;
}

static bool would_do(const struct contrast *contrast, u32 runs, double distance, double room)
{
	u32 counts[NR_SIDES] = { MAX(contrast->counts[BEFORE], runs),
				 MAX(contrast->counts[AFTER], runs) };
	u32 freedom = counts[BEFORE] + counts[AFTER] - 2 - contrast->adjusted;
	double error = sqrt(squared_error(contrast->variances, counts));

	return FOUR_IN_FIVE * error <= room &&
	       (student_critical(contrast->tail, freedom) + FOUR_IN_FIVE) * error <= distance;
}

u32 contrast_runs_needed(const struct contrast *contrast, double distance, double room)
{
	u32 low = MIN(contrast->counts[BEFORE], contrast->counts[AFTER]) + 1;
	u32 high = CONTRAST_MAX_RUNS + 1;

	if (!contrast->freedom)
		return USUAL_RUNS;
	while (low < high) {
		u32 middle = (low + high) / 2;

		if (would_do(contrast, middle, distance, room))
			high = middle;
		else
			low = middle + 1;
	}
	return low <= CONTRAST_MAX_RUNS ? low : 0;
}
