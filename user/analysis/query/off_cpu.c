// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/waits.h>

#include "analysis/model/gap_owners.h"
#include "analysis/query/off_cpu.h"

struct gap_reader {
	struct selection *selection;
	u64 *unexplained;	       /* by place: the idle time that has not been given yet */
	u64 (*told)[WPLAT_NR_REASONS]; /* by account: what its wait records have given */
	weighted_sample_visitor *visit;
	void *context;
	enum gap_rule rule;
	struct gap_owners owners; /* unless gaps go to their enders */
};

static struct weighted_sample of_wait(struct selection *selection, const struct account *account,
				      enum source source, enum wplat_reason reason, u32 waker)
{
	struct weighted_sample sample = selection_sample(selection, account, source);

	sample.labels.cause = cause_of(selection->rec, reason, waker);
	if (reason == WPLAT_REASON_TASK && waker)
		sample.labels.waker = names_string(&selection->names, waker);
	return sample;
}

/* In a file that is cut short, the waits can be ahead of the idle time. */
static void give_gap(struct gap_reader *reader, struct weighted_sample sample, u64 ns, u64 count)
{
	u64 *unexplained = &reader->unexplained[sample.labels.place];

	sample.weight.wall_ns = MIN(ns, *unexplained);
	sample.count = count;
	sample.longest_ns = count ? sample.weight.wall_ns : 0;
	*unexplained -= sample.weight.wall_ns;
	if (sample.weight.wall_ns)
		reader->visit(&sample, reader->context);
}

/* The wait whose thread gets the part of @wait's gap that had this reason, or NULL. */
static const struct wait *charged_wait(const struct gap_reader *reader, const struct wait *wait,
				       enum wplat_reason reason)
{
	const struct wait *all = reader->selection->rec->waits.at;
	u32 owner = reader->rule == GAP_TO_ENDER || reason == WPLAT_REASON_RUNNABLE ?
			    NO_GAP_OWNER :
			    reader->owners.of_wait[wait - all];

	if (owner != NO_GAP_OWNER)
		return &all[owner];
	return reader->rule == GAP_TO_OWNER ? NULL : wait;
}

/* The part of a recorded gap that ends at @end, and that had this reason. */
static void give_gap_part(struct gap_reader *reader, const struct wait *wait,
			  enum wplat_reason reason, u64 ns, u64 end)
{
	struct selection *selection = reader->selection;
	const struct account *accounts = selection->rec->accounts.at;
	const struct wait *charged = charged_wait(reader, wait, reason);
	u64 *told = &reader->told[wait->account][reason];
	struct weighted_sample sample;

	ns = MIN(ns, accounts[wait->account].waits->gap_ns[reason] - *told);
	*told += ns;
	if (!charged)
		return;
	sample = of_wait(selection, &accounts[charged->account], SOURCE_IDLE,
			 charged == wait ? reason : charged->reason, charged->waker);
	sample.stack = reason == WPLAT_REASON_RUNNABLE ? 0 : charged->stack;
	sample.time = end;
	if (selection_cuts(selection, sample.labels.place))
		ns = overlap(end - MIN(ns, end), end, selection->from, selection->to);
	give_gap(reader, sample, ns, 1);
}

/* Where the reason is unknown, most of a parent's short gaps follow the exits of its children. */
static bool gets_short_gaps(const struct gap_reader *reader, const struct account *account,
			    enum wplat_reason reason)
{
	struct names *names = &reader->selection->names;

	if (reader->rule != GAP_TO_OWNER)
		return true;
	if (reason != WPLAT_REASON_UNKNOWN)
		return reason != WPLAT_REASON_RUNNABLE;
	return !reader->owners.has_children[names_steps(names)
						    ->programs.all.at[names_program(names, account)]
						    .process];
}

/* Short gaps are only added up, so they have no stack, and no place in a stretch. */
static void give_short_gaps(struct gap_reader *reader, const struct account *account)
{
	struct selection *selection = reader->selection;
	const u64 *told = reader->told[account - selection->rec->accounts.at];

	for (u32 reason = 0; reason < WPLAT_NR_REASONS; reason++)
		if (account->waits->gap_ns[reason] > told[reason] &&
		    gets_short_gaps(reader, account, reason))
			give_gap(reader,
				 of_wait(selection, account, SOURCE_IDLE, reason, account->waker),
				 account->waits->gap_ns[reason] - told[reason], 0);
}

static bool has_waits_within(struct selection *selection, const struct account *account)
{
	return selection_has_account(selection, account) && account->waits &&
	       selection_holds_account(selection, account);
}

void off_cpu_for_each_gap(struct selection *selection, enum gap_rule rule,
			  weighted_sample_visitor *visit, void *context)
{
	const struct recording *rec = selection->rec;
	auto_free u64 *unexplained = xcalloc_array(selection->scopes.count, sizeof(u64));
	auto_free void *told = xcalloc_array(rec->accounts.count, sizeof(u64[WPLAT_NR_REASONS]));
	struct gap_reader reader = { selection, unexplained, told, visit, context, .rule = rule };

	if (rule != GAP_TO_ENDER)
		gap_owners_init(&reader.owners, rec, &names_steps(&selection->names)->programs);
	for (u32 place = 0; place < selection->scopes.count; place++)
		unexplained[place] = selection->stretches[place].idle_ns;
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		u64 runnable = MIN(wait->gap_ns, wait->resumed - wait->ready);

		if (!wait->gap_ns || !selection_has_account(selection, account) || !account->waits)
			continue;
		give_gap_part(&reader, wait, wait->reason, wait->gap_ns - runnable,
			      wait->resumed - runnable);
		give_gap_part(&reader, wait, WPLAT_REASON_RUNNABLE, runnable, wait->resumed);
	}
	vec_for_each(account, &rec->accounts)
		if (has_waits_within(selection, account))
			give_short_gaps(&reader, account);
	for (u32 place = 0; place < selection->scopes.count; place++)
		give_gap(&reader, selection_idle_sample(selection, place), unexplained[place], 0);
	gap_owners_deinit(&reader.owners);
}

void off_cpu_cut(struct selection *selection, struct weighted_sample sample, u64 start, u64 end,
		 weighted_sample_visitor *visit, void *context)
{
	const range_vec *wanted = &selection->filter->parallelism;
	u32 scope = selection->scopes.at[sample.labels.place];

	start = MAX(start, selection->from);
	end = MIN(end, selection->to);
	sample.count = 1;
	for (; start < end; start = sample.time) {
		sample.time = end;
		if (wanted->count) {
			sample.labels.parallelism = running_count_at(selection_running(selection),
								     scope, start, &sample.time);
			if (!ranges_contain(wanted, sample.labels.parallelism))
				continue;
		}
		sample.weight.wall_ns = sample.longest_ns = sample.time - start;
		visit(&sample, context);
		sample.count = 0;
	}
}

void off_cpu_for_each_sleep(struct selection *selection, weighted_sample_visitor *visit,
			    void *context)
{
	const struct recording *rec = selection->rec;
	struct map members = {};

	vec_for_each(account, &rec->accounts)
		if (account->labelled && account->label.tid)
			map_set(&members, (u64)account->label.scope << 32 | account->label.tid, 1);
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		struct weighted_sample sample;

		if (!wait->left || !selection_has_account(selection, account))
			continue;
		sample = of_wait(selection, account, SOURCE_BLOCKED, wait->reason, wait->waker);
		sample.labels.cpu = 0;
		sample.stack = wait->stack;
		if (map_get(&members, (u64)account->label.scope << 32 | wait->waker_tid))
			sample.labels.cause = CAUSE_INSIDE;
		off_cpu_cut(selection, sample, wait->left, wait->ready, visit, context);
	}
	map_deinit(&members);
}

static bool needs_single_delays(const struct selection *selection)
{
	bool cuts = selection->filter->parallelism.count;

	for (u32 place = 0; place < selection->scopes.count; place++)
		cuts |= selection_cuts(selection, place);
	return cuts;
}

/* Without wake-ups, only the delays after a preemption or a fork are known. */
bool off_cpu_has_every_delay(const struct selection *selection)
{
	return recording_says(selection->rec, "engine", "module") &&
	       (!needs_single_delays(selection) || recording_has_every_wait(selection->rec));
}

static void give_delays_of(struct selection *selection, const struct account *account,
			   bool by_length, weighted_sample_visitor *visit, void *context)
{
	struct weighted_sample sample = selection_sample(selection, account, SOURCE_RUNNABLE);

	sample.weight.wall_ns = account->waits->delay_ns;
	sample.longest_ns = account->waits->longest_delay_ns;
	for (u32 k = 0; k < WPLAT_NR_DELAYS; k++) {
		sample.labels.delay = k;
		sample.count += account->waits->delays[k];
		if (k < WPLAT_NR_DELAYS - 1 && !(by_length && sample.count))
			continue;
		if (sample.count || sample.weight.wall_ns)
			visit(&sample, context);
		sample.count = sample.weight.wall_ns = 0;
	}
}

void off_cpu_for_each_delay(struct selection *selection, bool by_length,
			    weighted_sample_visitor *visit, void *context)
{
	const struct recording *rec = selection->rec;

	if (!needs_single_delays(selection) || !recording_has_every_wait(rec)) {
		vec_for_each(account, &rec->accounts)
			if (has_waits_within(selection, account) && account->waits->delay_ns &&
			    !selection->filter->parallelism.count)
				give_delays_of(selection, account, by_length, visit, context);
		return;
	}
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		struct weighted_sample sample;

		if (!wait->ready || !selection_has_account(selection, account))
			continue;
		sample = selection_sample(selection, account, SOURCE_RUNNABLE);
		sample.labels.delay = wplat_delay_bucket(wait->resumed - wait->ready);
		off_cpu_cut(selection, sample, wait->ready, wait->resumed, visit, context);
	}
}
