// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/pools.h"

struct entries {
	const struct call_sites *sites;
	u32 *of_account;
};

static void note_entry(struct entries *entries, u64 account, u32 stack)
{
	if (!entries->of_account[account])
		entries->of_account[account] = call_sites_entry(entries->sites, stack);
}

static void note_sample(const struct sample *sample, void *context)
{
	note_entry(context, sample->account, sample->stack);
}

/* "worker-12" gives "worker". */
static u32 stem_of(struct names *names, u32 comm)
{
	const char *text = recording_string(names->rec, comm);
	size_t length = strlen(text);

	while (length && strchr("0123456789-_#:/. ", text[length - 1]))
		length--;
	return interner_add(&names->texts, text, length ?: strlen(text), NULL);
}

static u32 name_of(struct names *names, const struct account *account, u32 entry)
{
	const struct program *program =
		&names_steps(names)->programs.all.at[names_program(names, account)];
	const struct account_label *label = &account->label;

	if (entry && label->tid != label->pid &&
	    names_string(names, label->comm) == names_string(names, program->comm))
		return entry;
	return stem_of(names, label->comm);
}

void thread_pools_init(struct thread_pools *pools, struct selection *selection,
		       const struct call_sites *sites)
{
	const struct recording *rec = selection->rec;
	struct entries entries = { sites, xcalloc_array(rec->accounts.count, sizeof(u32)) };
	struct map by_name = {}, members = {};

	*pools = (struct thread_pools){ .of_account =
						xcalloc_array(rec->accounts.count, sizeof(u32)) };
	*vec_push(&pools->all) = (struct thread_pool){};
	for (size_t number = 0; number < waits_count(rec); number++)
		note_entry(&entries, wait_at(rec, number)->account, wait_at(rec, number)->stack);
	recording_for_each_sample(rec, note_sample, &entries);
	for (size_t index = 0; index < rec->accounts.count; index++) {
		const struct account *account = &rec->accounts.at[index];
		u64 place, pool;
		u32 name;

		if (!selection_has_account(selection, account))
			continue;
		place = selection->place[account->label.scope] - 1;
		name = name_of(&selection->names, account, entries.of_account[index]);
		pool = map_get(&by_name, place << 32 | name) ?: pools->all.count;
		if (pool == pools->all.count)
			*vec_push(&pools->all) = (struct thread_pool){
				place, name, .step = names_step(&selection->names, account)->name
			};
		map_set(&by_name, place << 32 | name, pool);
		pools->all.at[pool].threads += !map_get(&members, pool << 32 | account->label.tid);
		map_set(&members, pool << 32 | account->label.tid, true);
		pools->of_account[index] = pool;
	}
	free(entries.of_account);
	map_deinit(&by_name);
	map_deinit(&members);
}

void thread_pools_deinit(struct thread_pools *pools)
{
	vec_deinit(&pools->all);
	free(pools->of_account);
}
