// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/slowdown.h"

/* With fewer, a change in one of them would move the median. */
#define LEAST_CONTROLS 3

void slowdowns_offer(struct slowdowns *slowdowns, u32 id, const observation_vec *row)
{
	struct control *place = slowdowns->controls;
	double mean = 0;

	vec_for_each(each, row) {
		if (each->value <= 0)
			return;
		mean += each->value / (double)row->count;
	}
	for (size_t i = 1; i < MAX_CONTROLS; i++)
		if (slowdowns->controls[i].mean < place->mean)
			place = &slowdowns->controls[i];
	if (mean <= place->mean)
		return;
	slowdowns->nr_controls += place->mean == 0;
	place->id = id;
	place->mean = mean;
	place->ratios.count = 0;
	vec_for_each(each, row)
		*vec_push(&place->ratios) = each->value / mean;
}

/* Fills @found, by run. @own is the row's control, or NULL. */
static void find_slowdowns(const struct slowdowns *slowdowns, const struct control *own,
			   const observation_vec *row, double tail, double_vec *found)
{
	observation_vec as_figures = {};
	struct contrast contrast;
	double_vec ratios = {};

	for (size_t run = 0; run < row->count; run++) {
		ratios.count = 0;
		for (size_t i = 0; i < slowdowns->nr_controls; i++)
			if (&slowdowns->controls[i] != own)
				*vec_push(&ratios) = slowdowns->controls[i].ratios.at[run];
		*vec_push(&as_figures) = (struct observation){
			.value = ratios.count < LEAST_CONTROLS ? 0 : median_of(&ratios),
			.side = row->at[run].side,
		};
	}
	contrast = contrast_of(&as_figures, tail);
	vec_for_each(figure, &as_figures)
		*vec_push(found) = contrast_is_clear(&contrast) ? 0 : figure->value;
	vec_deinit(&as_figures);
	vec_deinit(&ratios);
}

void slowdowns_apply(struct slowdowns *slowdowns, u32 id, observation_vec *row, double tail)
{
	double_vec of_others = {}, *found = &slowdowns->common;
	const struct control *own = NULL;

	for (size_t i = 0; i < slowdowns->nr_controls; i++)
		if (slowdowns->controls[i].id == id) {
			own = &slowdowns->controls[i];
			found = &of_others;
		}
	if (!found->count)
		find_slowdowns(slowdowns, own, row, tail, found);
	for (size_t run = 0; run < found->count; run++)
		row->at[run].slowdown = found->at[run];
	vec_deinit(&of_others);
}

void slowdowns_deinit(struct slowdowns *slowdowns)
{
	for (size_t i = 0; i < slowdowns->nr_controls; i++)
		vec_deinit(&slowdowns->controls[i].ratios);
	vec_deinit(&slowdowns->common);
}
