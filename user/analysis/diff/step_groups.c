// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/step_groups.h"

/* Gives each group the name of its row, and merges those that have the same. */
static void rename_groups(struct step_groups *groups, const struct step_pairs *pairs,
			  struct map *of_row)
{
	vec_for_each(group, &groups->all) {
		if (group->merged_into)
			continue;
		group->name = map_get(&pairs->shared[BEFORE], group->name) - 1;
		group->merged_into = map_get(of_row, group->name);
		if (group->merged_into)
			groups->all.at[group->merged_into - 1].varies = true;
		else
			map_set(of_row, group->name, group - groups->all.at + 1);
	}
}

void step_groups_add(struct step_groups *groups, struct interner *texts, const u32_vec *names,
		     enum side side)
{
	struct step_pairs pairs = {};
	struct map of_row = {};

	vec_for_each(group, &groups->all)
		if (!group->merged_into)
			step_pairs_add(&pairs, BEFORE, group->name);
	vec_for_each(name, names)
		step_pairs_add(&pairs, AFTER, *name);
	step_pairs_settle(&pairs, texts);
	rename_groups(groups, &pairs, &of_row);
	map_clear(&groups->of_name);
	vec_for_each(name, names) {
		u32 row = map_get(&pairs.shared[AFTER], *name) - 1;

		if (!map_get(&of_row, row)) {
			*vec_push(&groups->all) = (struct step_group){ .name = row };
			map_set(&of_row, row, groups->all.count);
		}
		map_set(&groups->of_name, *name, map_get(&of_row, row));
	}
	vec_for_each(group, &groups->all) {
		group->varies |=
			side == BEFORE && group->former && group->former != group->name + 1;
		if (side == BEFORE || group->varies)
			group->former = group->varies ? 0 : group->name + 1;
	}
	map_deinit(&of_row);
	step_pairs_deinit(&pairs);
}

u32 step_groups_follow(const struct step_groups *groups, u32 group)
{
	while (groups->all.at[group].merged_into)
		group = groups->all.at[group].merged_into - 1;
	return group;
}

void step_groups_deinit(struct step_groups *groups)
{
	vec_deinit(&groups->all);
	map_deinit(&groups->of_name);
}
