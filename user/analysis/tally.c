// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"

struct builder {
	struct stack_tally *tally;
	struct names *names;
	bool by_parallelism;
	struct interner groups;
	struct map entries; /* from a group and a stack to an index + 1 */
};

static struct tally_entry *entry_for(struct builder *builder, const struct tally_group *group,
				     u32 stack)
{
	struct stack_tally *tally = builder->tally;
	bool added;
	u32 index = interner_add(&builder->groups, group, sizeof(*group), &added);
	u64 key = (u64)index << 32 | stack, number = map_get(&builder->entries, key);
	struct tally_entry *entry;

	if (added)
		*vec_push(&tally->groups) = *group;
	if (number)
		return &tally->entries.at[number - 1];
	entry = vec_push(&tally->entries);
	*entry = (struct tally_entry){ .group = index, .stack = stack };
	map_set(&builder->entries, key, tally->entries.count);
	return entry;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	struct names *names = builder->names;
	const struct account_label *label = &slice->account->label;
	struct tally_group group = {
		.scope = names_string(names, names->rec->scopes.at[label->scope].name),
		.stand_in = slice->stack ? TALLY_NO_NAME : names_no_stack(slice),
		.parallelism = builder->by_parallelism ? slice->parallelism : 0,
	};
	struct tally_entry *entry;

	group.comm = names_string(names, label->comm);
	entry = entry_for(builder, &group, slice->stack);
	weight_add(&entry->weight, slice->weight);
	entry->nr_samples += slice->kind == SLICE_SAMPLED;
}

static void add_idle(struct builder *builder, const struct scope *scope, u64 idle_ns)
{
	struct tally_group group = { .scope = names_string(builder->names, scope->name),
				     .comm = TALLY_NO_NAME,
				     .stand_in = NAME_IDLE };

	if (idle_ns)
		entry_for(builder, &group, 0)->weight.wall_ns += idle_ns;
}

static int compare_entries(const void *left, const void *right)
{
	const struct tally_entry *a = left, *b = right;

	return COMPARE(a->group, b->group) ?: COMPARE(a->stack, b->stack);
}

void tally_init(struct stack_tally *tally, struct selection *selection, bool by_parallelism)
{
	struct builder builder = { tally, &selection->names, by_parallelism, {}, {} };

	*tally = (struct stack_tally){ .several_scopes = selection->scopes.count > 1 };
	selection_for_each_slice(selection, add_slice, &builder);
	vec_for_each(index, &selection->scopes) {
		const struct scope *scope = &selection->rec->scopes.at[*index];

		add_idle(&builder, scope, selection_idle_ns(selection, scope));
		tally->elapsed_ns = MAX(tally->elapsed_ns, scope->elapsed_ns);
	}
	interner_deinit(&builder.groups);
	map_deinit(&builder.entries);
	vec_sort(&tally->entries, compare_entries);
}

void tally_deinit(struct stack_tally *tally)
{
	vec_deinit(&tally->groups);
	vec_deinit(&tally->entries);
}
