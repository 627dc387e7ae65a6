// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits.h"

struct builder {
	struct selection *selection;
	const struct wait_options *options;
	wait_row_vec *rows;
	struct interner keys;
	u64 *unexplained;	       /* for each scope: the idle time that no row has yet */
	u64 (*told)[WPLAT_NR_REASONS]; /* for each account: what its long gaps account for */
};

static void add(struct builder *builder, u32 scope, struct wait_key key, u64 ns)
{
	bool added;
	u32 index;

	/* In a file that is cut short, the waits can be ahead of the idle time. */
	if (!builder->options->blocked) {
		ns = MIN(ns, builder->unexplained[scope]);
		builder->unexplained[scope] -= ns;
	}
	key.place = builder->selection->place[scope];
	if (!ns || !key.place--)
		return;
	index = interner_add(&builder->keys, &key, sizeof(key), &added);
	if (added)
		*vec_push(builder->rows) = (struct wait_row){ .key = key };
	builder->rows->at[index].measure.weight.wall_ns += ns;
}

static struct wait_key key_for(struct builder *builder, const struct account *account,
			       enum wplat_reason reason, u32 waker, u32 stack)
{
	struct names *names = &builder->selection->names;
	bool woken = reason == WPLAT_REASON_TASK && waker;

	return (struct wait_key){
		.comm = names_string(names, account->label.comm),
		.waker = woken ? names_string(names, waker) : WAIT_NO_NAME,
		.cause = cause_of(names->rec, reason, waker),
		.stack = builder->options->stacks ? stack : 0,
	};
}

/* A long gap has a record of its own, which tells its waker and its stack. */
static void add_long_gap(struct builder *builder, const struct wait *wait)
{
	const struct account *account = &builder->selection->rec->accounts.at[wait->account];
	u64 asleep = wait->gap_ns - MIN(wait->gap_ns, wait->resumed - wait->ready);
	u64 *told = &builder->told[wait->account][wait->reason];

	if (!account->waits || wait->reason == WPLAT_REASON_RUNNABLE)
		return;
	asleep = MIN(asleep, account->waits->gap_ns[wait->reason] - *told);
	*told += asleep;
	add(builder, account->label.scope,
	    key_for(builder, account, wait->reason, wait->waker, wait->stack), asleep);
}

static void add_idle_time(struct builder *builder)
{
	const struct recording *rec = builder->selection->rec;
	auto_free u64 *unexplained = xcalloc_array(rec->scopes.count, sizeof(u64));
	auto_free void *told = xcalloc_array(rec->accounts.count, sizeof(*builder->told));

	builder->unexplained = unexplained;
	builder->told = told;
	for (size_t i = 0; i < rec->scopes.count; i++)
		unexplained[i] = rec->weights == WEIGHTS_CPU ? 0 : rec->scopes.at[i].levels.at[0];
	vec_for_each(wait, &rec->waits)
		if (rec->accounts.at[wait->account].labelled)
			add_long_gap(builder, wait);
	for (size_t i = 0; i < rec->accounts.count; i++) {
		const struct account *account = &rec->accounts.at[i];

		for (u32 reason = 0;
		     account->labelled && account->waits && reason < WPLAT_NR_REASONS; reason++)
			add(builder, account->label.scope,
			    key_for(builder, account, reason, account->waker, 0),
			    account->waits->gap_ns[reason] - builder->told[i][reason]);
	}
	for (size_t i = 0; i < rec->scopes.count; i++)
		add(builder, i,
		    (struct wait_key){
			    .comm = NAME_IDLE, .waker = WAIT_NO_NAME, .cause = CAUSE_UNKNOWN },
		    unexplained[i]);
	builder->unexplained = NULL;
	builder->told = NULL;
}

static void add_blocked_time(struct builder *builder)
{
	const struct recording *rec = builder->selection->rec;
	struct map members = {};

	vec_for_each(account, &rec->accounts)
		if (account->labelled && account->label.tid)
			map_set(&members, (u64)account->label.scope << 32 | account->label.tid, 1);
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		struct wait_key key;

		if (!account->labelled || !wait->left)
			continue;
		key = key_for(builder, account, wait->reason, wait->waker, wait->stack);
		if (map_get(&members, (u64)account->label.scope << 32 | wait->waker_tid))
			key.cause = CAUSE_INSIDE;
		add(builder, account->label.scope, key, wait->ready - wait->left);
	}
	map_deinit(&members);
}

static int compare_rows(const void *left, const void *right)
{
	const struct wait_row *a = left, *b = right;

	return COMPARE(a->key.place, b->key.place)			    ?:
		       weight_compare(b->measure.weight, a->measure.weight) ?:
		       memcmp(&a->key, &b->key, sizeof(a->key));
}

void waits_find(struct selection *selection, const struct wait_options *options, wait_row_vec *rows)
{
	struct builder builder = { .selection = selection, .options = options, .rows = rows };
	size_t kept = 0;

	if (options->blocked)
		add_blocked_time(&builder);
	else
		add_idle_time(&builder);
	interner_deinit(&builder.keys);
	vec_for_each(row, rows) {
		row->measure = measure_of_elapsed(selection_scope(selection, row->key.place),
						  row->measure.weight.wall_ns);
		if (row->measure.latency >= options->percent_limit)
			rows->at[kept++] = *row;
	}
	rows->count = kept;
	vec_sort(rows, compare_rows);
}
