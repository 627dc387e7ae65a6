// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/pace.h"

/* With fewer, a change in one of them would move the median. */
#define LEAST_CONTROLS 3

void paces_offer(struct paces *paces, u32 id, const observation_vec *row)
{
	struct control *place = paces->controls;
	double mean = 0;

	vec_for_each(each, row) {
		if (each->value <= 0)
			return;
		mean += each->value / (double)row->count;
	}
	for (size_t i = 1; i < MAX_CONTROLS; i++)
		if (paces->controls[i].mean < place->mean)
			place = &paces->controls[i];
	if (mean <= place->mean)
		return;
	paces->nr_controls += place->mean == 0;
	place->id = id;
	place->mean = mean;
	place->ratios.count = 0;
	vec_for_each(each, row)
		*vec_push(&place->ratios) = each->value / mean;
}

/* Fills @found, by run. @own is the row's control, or NULL. */
static void find_paces(const struct paces *paces, const struct control *own,
		       const observation_vec *row, double tail, double_vec *found)
{
	observation_vec as_figures = {};
	struct contrast contrast;
	double_vec ratios = {};

	for (size_t run = 0; run < row->count; run++) {
		ratios.count = 0;
		for (size_t i = 0; i < paces->nr_controls; i++)
			if (&paces->controls[i] != own)
				*vec_push(&ratios) = paces->controls[i].ratios.at[run];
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

void paces_apply(struct paces *paces, u32 id, observation_vec *row, double tail)
{
	double_vec of_others = {}, *found = &paces->common;
	const struct control *own = NULL;

	for (size_t i = 0; i < paces->nr_controls; i++)
		if (paces->controls[i].id == id) {
			own = &paces->controls[i];
			found = &of_others;
		}
	if (!found->count)
		find_paces(paces, own, row, tail, found);
	for (size_t run = 0; run < found->count; run++)
		row->at[run].pace = found->at[run];
	vec_deinit(&of_others);
}

void paces_deinit(struct paces *paces)
{
	for (size_t i = 0; i < paces->nr_controls; i++)
		vec_deinit(&paces->controls[i].ratios);
	vec_deinit(&paces->common);
}
