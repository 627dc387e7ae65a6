// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/search.h"

enum verdict {
	UNASKED,
	ABSENT,
	PRESENT
};

void search_deinit(struct search *search)
{
	vec_deinit(&search->verdicts);
	free(search->in_stack);
}

bool search_finds_name(struct search *search, u32 name)
{
	const struct names *names = &search->stacks->selection->names;

	if (*vec_slot(&search->verdicts, name) == UNASKED)
		search->verdicts.at[name] =
			strcasestr(names_text(names, name), search->text) ? PRESENT : ABSENT;
	return search->verdicts.at[name] == PRESENT;
}

bool search_finds_value(struct search *search, enum key key, u32 value, u32 comm)
{
	char *end;

	if (!key_infos[key].numeric)
		return search_finds_name(search, value);
	if (key_infos[key].with_comm && search_finds_name(search, comm))
		return true;
	return strtoull(search->text, &end, 10) == value && !*end;
}

bool search_finds_row(struct search *search, u32 row, u32 stack)
{
	const struct stack_table *stacks = search->stacks;

	for (size_t i = 0; i < stacks->keys.count; i++)
		if (search_finds_value(search, stacks->keys.at[i],
				       table_value_at(&stacks->table, row, i, stack),
				       table_comm(&stacks->table, row)))
			return true;
	return false;
}

static bool finds_frame(struct search *search, u32 stack)
{
	struct names *names = &search->stacks->selection->names;
	const struct key_list *keys = &search->stacks->keys;

	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].level == KEY_OF_CODE &&
		    search_finds_name(search, key_frame_value(names, keys->at[i], stack)))
			return true;
	return search_finds_name(search, key_frame_value(names, KEY_SYM, stack));
}

bool search_finds_stack(struct search *search, u32 row)
{
	const struct recording *rec = search->stacks->selection->rec;
	u32 stack = table_stack(&search->stacks->table, row);

	if (!search->in_stack) {
		search->in_stack = xcalloc_array(rec->stacks.count, sizeof(bool));
		for (u32 at = 1; at < rec->stacks.count; at++)
			search->in_stack[at] = search->in_stack[rec->stacks.at[at].caller] ||
					       finds_frame(search, at);
	}
	return search->in_stack[stack] || search_finds_row(search, row, stack);
}
