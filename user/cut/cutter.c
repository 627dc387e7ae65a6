// SPDX-License-Identifier: GPL-2.0-only
#include "cut/cutter.h"

bool cutter_has_place(const struct cutter *cutter, u32 place)
{
	return cutter->selection->stretches[place].elapsed_ns ||
	       !selection_cuts(cutter->selection, place);
}

bool cutter_takes_account(const struct cutter *cutter, const struct account *account)
{
	return selection_has_account(cutter->selection, account) &&
	       cutter_has_place(cutter, cutter->selection->place[account->label.scope] - 1);
}

u64 cutter_keep_account(struct cutter *cutter, const struct account *account)
{
	size_t index = account - cutter->rec->accounts.at;

	if (!cutter->accounts[index]) {
		struct account_label label = copier_label(&cutter->copier, &account->label);

		label.id = index + 1;
		label.scope = cutter->selection->place[label.scope] - 1;
		writer_account(cutter->writer, &label);
		cutter->accounts[index] = true;
	}
	return index + 1;
}
