// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/span_choice.h"
#include "analysis/query/span_groups.h"

struct chooser {
	struct span_groups groups;
	VEC(struct length_cut) cuts; /* by group */
	placed_span_visitor *visit;
	void *context;
};

static void give_if_slow(const struct placed_span *placed, void *context)
{
	struct chooser *chooser = context;
	u32 group = span_groups_find(&chooser->groups, placed->place, placed->span->kind);

	if (placed->began_inside && span_is_plain(placed->span) &&
	    length_cut_takes(&chooser->cuts.at[group - 1], placed->span->length_ns))
		chooser->visit(placed, chooser->context);
}

void span_choice_for_each(struct selection *selection, placed_span_visitor *visit, void *context)
{
	const struct span_filter *filter = &selection->filter->spans;
	struct chooser chooser = { .visit = visit, .context = context };

	if (!span_filter_ranks(filter)) {
		span_source_for_each(selection, visit, NULL, context);
		return;
	}
	span_groups_init(&chooser.groups, selection);
	vec_for_each(group, &chooser.groups.all) {
		*vec_push(&chooser.cuts) =
			lengths_cut(&group->lengths, span_group_nr_slowest(group, filter));
		lengths_deinit(&group->lengths);
	}
	span_source_for_each(selection, give_if_slow, NULL, &chooser);
	vec_deinit(&chooser.cuts);
	span_groups_deinit(&chooser.groups);
}
