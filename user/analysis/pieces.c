// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/pieces.h"

struct gatherer {
	struct pieces *pieces;
	struct interner identities;
	struct map numbers; /* from a context and a stack to a piece's index + 1 */
};

static void add_time(struct gatherer *gatherer, u32 context, const struct slice *slice)
{
	struct pieces *pieces = gatherer->pieces;
	u32 no_stack = names_no_stack(slice);
	u64 key = (u64)context << 32 | (slice->stack ?: ~no_stack);
	u64 number = map_get(&gatherer->numbers, key);

	if (!number) {
		*vec_push(&pieces->times) =
			(struct stack_time){ context, slice->stack, no_stack, {} };
		number = pieces->times.count;
		map_set(&gatherer->numbers, key, number);
	}
	weight_add(&pieces->times.at[number - 1].weight, slice->weight);
}

static void gather(const struct slice *slice, void *context)
{
	struct gatherer *gatherer = context;
	struct pieces *pieces = gatherer->pieces;
	struct names *names = &pieces->selection->names;
	const struct account_label *label = &slice->account->label;
	struct piece_context found = { .place = pieces->selection->place[label->scope] - 1 },
			     *known;
	bool added;
	u32 index;

	for (size_t i = 0; i < pieces->keys.count; i++)
		if (!key_infos[pieces->keys.at[i]].of_code)
			found.values[i] = key_value(names, pieces->keys.at[i], slice);
	index = interner_add(&gatherer->identities, &found, (1 + pieces->keys.count) * sizeof(u32),
			     &added);
	if (added)
		*vec_push(&pieces->contexts) = found;
	known = &pieces->contexts.at[index];
	if (label->opened >= known->named) {
		known->named = label->opened;
		known->comm = key_value(names, KEY_COMM, slice);
	}
	add_time(gatherer, index, slice);
}

void pieces_init(struct pieces *pieces, struct selection *selection, const struct key_list *keys)
{
	struct gatherer gatherer = { .pieces = pieces };

	*pieces = (struct pieces){ .selection = selection, .keys = *keys };
	selection_for_each_slice(selection, gather, &gatherer);
	interner_deinit(&gatherer.identities);
	map_deinit(&gatherer.numbers);
}

void pieces_deinit(struct pieces *pieces)
{
	vec_deinit(&pieces->contexts);
	vec_deinit(&pieces->times);
}

u32 piece_value(const struct pieces *pieces, const struct stack_time *piece, size_t place,
		u32 stack)
{
	enum key key = pieces->keys.at[place];

	if (!key_infos[key].of_code)
		return pieces->contexts.at[piece->context].values[place];
	return stack ? key_frame_value(&pieces->selection->names, key, stack) : piece->no_stack;
}
